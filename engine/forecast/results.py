"""What forecasting gives back. Free of heavy imports, since the serving process reads these."""

from dataclasses import dataclass
from typing import Literal

ReasonKind = Literal[
    "related_course",  # course_id; value: the student's mark there; reference: its average
    "overall_record",  # value: the student's average
    "recent_form",  # the latest term against the student's own level
    "retake",  # value: the earlier mark in this course
    "load",  # value: credits this term; reference: the usual load
    "course_difficulty",
    "course_drift",
    "activity",  # column
    "no_history",
]


@dataclass(frozen=True)
class Reason:
    kind: ReasonKind
    shift: float  # grade points by which it moved the forecast
    course_id: str | None = None
    value: float | None = None
    reference: float | None = None
    column: str | None = None


@dataclass(frozen=True)
class Forecast:
    course_id: str
    term: str | None  # None for a course that the student is not enrolled in
    grade: float
    low: float  # low to high is an 80% range
    high: float
    fail_risk: float
    thin: bool
    reasons: tuple[Reason, ...]  # strongest first, three at most
    revise: str | None = None  # the earlier course most worth revising


@dataclass(frozen=True)
class Accuracy:
    """How the served method did on the latest closed terms, forecast from the terms before."""

    method: str
    terms: tuple[str, ...]
    forecasts: int
    mean_error: float
    baseline_error: float
    coverage: float
    fails: int
    fails_caught: int  # among the tenth of enrolments with the highest risk
