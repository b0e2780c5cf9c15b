"""What elective advice takes and gives. Free of heavy imports, for the serving process."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from engine.planning.results import Conditions, Problem, Term
from engine.planning.timetable.hours import Hours
from engine.prerequisites import Verdict as PlanVerdict

Verdict = Literal["helps", "hurts", "no_evidence"]
Basis = Literal["effects", "fit", "published"]


@dataclass(frozen=True)
class ElectiveEffect:
    """Grade points on each later core course; None where nothing could be estimated."""

    program: str
    course_id: str
    students: int
    effect: float | None
    low: float | None
    high: float | None
    verdict: Verdict
    placebo: float | None = None  # p-value of an "effect" on core results from before the course


@dataclass(frozen=True)
class PlanRequest:
    count: int | None = None  # None: the usual count, as far as a full load has room
    credits: float | None = None  # for the whole term, required courses included
    required_credits: float | None = None  # None: what the curriculum asks of this student
    pinned: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    other_departments: bool = False
    most_credits: float | None = None  # the university's limit for a term
    hours: Hours = field(default_factory=Hours)
    liked: Mapping[str, float] = field(default_factory=dict, hash=False)  # match, 0 to 1
    first: tuple[str, ...] = ()  # of any department; they fill an open requirement, so come first


@dataclass(frozen=True)
class RankChange:
    """PR points a year on, with an 80% range."""

    points: float
    low: float
    high: float


@dataclass(frozen=True)
class ScoredElective:
    course_id: str
    credits: float
    verdict: Verdict
    pr_gain: float | None  # its own share of the PR change; None without evidence
    fit: float  # 0 to 1
    why: Literal[
        "helps", "ready", "follows", "usual", "common", "open", "pinned", "registered", "required",
        "interest",
    ]  # fmt: skip
    because_of: str | None = None  # the student's course behind "ready" or "follows"
    rating: float | None = None
    counts_for: tuple[str, ...] | None = None  # open requirements; None where none are on file


@dataclass(frozen=True)
class Bundle:
    courses: tuple[str, ...]
    credits: float
    change: RankChange | None  # None for a student with no rank yet or no core course left


@dataclass(frozen=True)
class ForDegree:
    """How advice sits in the plan to graduation."""

    last_term: str | None  # None where nothing is left to take
    beside: tuple[str, ...] = ()  # what else that plan has in the coming term
    needs_none: bool = False  # it has no use for an elective then
    later_by: int = 0  # terms that the student's own conditions add
    put_off: tuple[tuple[str, str], ...] = ()  # what is due or failed, with the later term it is in


@dataclass(frozen=True)
class Advice:
    basis: Basis
    bundles: tuple[Bundle, ...]  # best first; `problem` says why if none, or smaller than asked
    electives: tuple[ScoredElective, ...]  # all that are open to the student, best first
    term: Term
    core_left: bool
    conditions: Conditions | None = None  # of the whole term, with the best bundle
    problem: Problem | None = None
    credits: float = 0.0  # the term's budget that was applied
    exact: bool = True  # False where bundles were sampled, or the search was cut off
    degree: ForDegree | None = None  # None without a requirements file, or without a plan


@dataclass(frozen=True)
class Assessment:
    """A plan of the student's own."""

    bundle: Bundle
    electives: tuple[ScoredElective, ...]
    problems: tuple[Problem, ...]
    term: Term
    conditions: Conditions  # of the courses named
    credits: float  # of the whole term

    @property
    def verdict(self) -> PlanVerdict:
        return "blocked" if self.problems else self.conditions.verdict
