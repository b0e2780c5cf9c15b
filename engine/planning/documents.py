"""The facts that a term is planned from. Plain numbers, free of heavy imports."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from engine.planning.timetable.meetings import Section
from engine.planning.timetable.term_times import TermTimes
from engine.prerequisites import Requirement

SHARES = (0.0, 0.15, 0.3, 0.5, 0.7, 0.9)  # of a core average, that new marks may make up


def change_at(path: Sequence[float], share: float) -> float:
    """`path` has a PR change for each of SHARES."""
    if not path:
        return 0.0
    upper = min(max(bisect(SHARES, share), 1), len(SHARES) - 1)
    along = min((share - SHARES[upper - 1]) / (SHARES[upper] - SHARES[upper - 1]), 1)
    return path[upper - 1] + along * (path[upper] - path[upper - 1])


@dataclass(frozen=True)
class Course:
    credits: float
    offered: bool = True  # in the coming term
    sections: tuple[Section, ...] = ()  # none where no times are known
    needs: Requirement | None = None
    twins: tuple[str, ...] = ()  # other codes with its title
    repeatable: bool = False
    rating: float | None = None


@dataclass(frozen=True)
class Offer:
    """The whole university's courses."""

    courses: dict[str, Course]
    open_to_all: tuple[str, ...] = ()  # offered, and required by no programme

    @cached_property
    def times(self) -> TermTimes:
        return TermTimes({code: course.sections for code, course in self.courses.items()})


@dataclass(frozen=True)
class Program:
    electives: tuple[str, ...]  # its own
    outside: tuple[str, ...]  # other departments' courses that its students have taken
    full_load: float  # credits in a heavy but ordinary term
    elective_credits: float  # of a large elective


@dataclass(frozen=True)
class StudentPosition:
    program: str
    stage: int = 0  # the coming term as a term of study, from 0
    percentile: float | None = None
    passed: tuple[str, ...] = ()
    current: tuple[str, ...] = ()
    recency: dict[str, float] = field(default_factory=dict)  # of both: 1 in the latest term
    strengths: tuple[float, ...] = ()  # per passed course: standard deviations above its class
    required: tuple[str, ...] = ()  # in the coming term, the surest first
    signed_up: tuple[str, ...] = ()  # of those, the ones that the student is registered for
    scheduled: tuple[str, ...] = ()  # and the ones that the curriculum puts in that term
    retakes: tuple[str, ...] = ()  # required and failed, whether or not they run then
    owed: tuple[str, ...] = ()  # required in some other term
    registered: tuple[str, ...] = ()  # electives, for the coming term
    booked: tuple[str, ...] = ()  # for terms after it
    elective_credits: float = 0.0  # so far
    marks: dict[str, float] = field(default_factory=dict)  # where a prerequisite asks for one
    credits: float = 0.0  # earned
    last_failed: tuple[str, ...] = ()  # in the student's latest closed term
    last_credits: float = 0.0  # of all their results in that term
    usual_load: float = 0.0  # the programme's median term; 0 if unknown
    has_enough: bool = False  # with what is under way, all that graduates usually have
    core_left: bool = False
    leverage: float = 0.0  # share of the core average that the year after the coming term makes up
    unsettled: float = 0.0  # share of the core average that a year's new marks make up
    rank_path: tuple[float, ...] = ()  # the PR change to expect, by that share
    peers_required: float = 0.0  # mean credits required in the coming term, at the student's stage
    peers_elective: float = 0.0  # mean elective credits so far, at that stage
