"""What a term holds, and what stands in a plan's way. Free of heavy imports."""

from dataclasses import dataclass
from typing import Literal

from engine.planning.timetable.term_times import UncheckedTime
from engine.prerequisites import Check, Verdict

Obstacle = Literal[
    "no_electives", "not_offered", "already_taken", "prerequisites", "clash", "credits",
    "excluded", "too_risky", "too_few", "too_many", "unknown_course", "hours", "delays",
]  # fmt: skip
Trouble = Literal["last_term", "this_term", "retakes"]

USUAL_COUNT = 2
MOST_ELECTIVES = 10  # in one bundle


@dataclass(frozen=True)
class Problem:
    obstacle: Obstacle
    course_id: str | None = None
    others: tuple[str, ...] = ()  # the courses clashed with
    needs: Check | None = None  # of prerequisites


@dataclass(frozen=True)
class Term:
    """What the coming term holds beside the student's own choices."""

    required: tuple[str, ...]
    retakes: tuple[str, ...]  # those of `required` that were failed before
    waiting: tuple[Problem, ...]  # required courses that it cannot hold
    credits: float  # of `required`, unless the student named another figure
    full_load: float  # a term with more is overloaded
    troubles: tuple[Trouble, ...]
    has_enough: bool  # before it begins, the student will have all that graduates usually have


@dataclass(frozen=True)
class Conditions:
    """What a plan that nothing blocks still depends on."""

    rests_on: dict[str, tuple[str, ...]]  # by course under way, the planned ones that need it
    unchecked: dict[str, Check]  # by planned course
    times: tuple[UncheckedTime, ...]

    @property
    def verdict(self) -> Verdict:
        if self.unchecked or any(each.reason != "no_timetable" for each in self.times):
            return "unchecked"
        return "if_passed" if self.rests_on else "works"
