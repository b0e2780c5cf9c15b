"""What training publishes for elective advice. Plain numbers, free of heavy imports."""

from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property

from engine.electives.thesis.rank_model import Features, RankModel
from engine.planning.prerequisites import Requirement
from engine.planning.results import Verdict
from engine.planning.timetable.meetings import Section
from engine.planning.timetable.term_times import TermTimes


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
class Takers:
    """The kind of student in whom an elective's effect was seen."""

    first_stage: int = 0
    last_stage: int | None = None
    background: tuple[str, ...] = ()  # the earlier courses that set them apart from their peers
    fewest: int = 0  # nearly all had this many of those

    def resemble(self, stage: int, courses: Set[str]) -> bool:
        in_stage = self.first_stage <= stage and (
            self.last_stage is None or stage <= self.last_stage
        )
        return in_stage and sum(course in courses for course in self.background) >= self.fewest


@dataclass(frozen=True)
class Elective:
    verdict: Verdict = "no_evidence"
    effect: float = 0.0  # grade points on each later core course; 0 without a verdict
    error: float = 0.0  # of `effect`
    lean: float = 0.0  # without a verdict: the chance that it helps, less that it hurts
    timing: tuple[float, ...] = ()  # by term of study: the odds of choosing it then, 0 to 1
    features: Features = (0.0, 0.0, 0.0)
    uncrowded: float = 1.0  # the share of those odds that is not owed to mere popularity
    usual_stages: tuple[int, ...] = ()  # the terms of study in which it is often taken
    takers: Takers | None = None  # for whom the verdict or lean holds; None without either


@dataclass(frozen=True)
class Lead:
    """What having taken one course says about an elective."""

    elective: str
    lift: float  # how many times likelier its students are to go on to the elective
    relation: float  # correlation of the two marks after general ability; 0 if none shows


@dataclass(frozen=True)
class Tie:
    """One kind of tie from courses to electives. Its sum over a student's courses, times `weight`,
    adds to an elective's log odds."""

    weight: float
    fading: bool  # older courses count for less, and so does each further one
    strengths: dict[str, dict[str, float]]  # by course and elective


@dataclass(frozen=True)
class ProgramElectives:
    program: str
    courses: dict[str, Course]  # the whole university's
    electives: dict[str, Elective]  # the programme's own
    outside: dict[str, Elective]  # other departments', where its students have taken them
    other_departments: tuple[str, ...]  # all that may be suggested on request
    leads: dict[str, tuple[Lead, ...]]
    full_load: float  # credits in a heavy but ordinary term
    elective_credits: float  # of a large elective
    core_spread: float  # standard deviation of the core averages
    usual_effect: float  # of the electives that the other students take
    rank_model: RankModel | None  # None with too few past years
    published: bool  # rank by the paper's model and sampling
    seed: int = 0
    lift_weight: float = 1.0  # of the leads' lifts in fit
    ties: tuple[Tie, ...] = ()

    @cached_property
    def times(self) -> TermTimes:
        return TermTimes({code: course.sections for code, course in self.courses.items()})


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
    peers_required: float = 0.0  # mean credits required in the coming term, at the student's stage
    peers_elective: float = 0.0  # mean elective credits so far, at that stage
