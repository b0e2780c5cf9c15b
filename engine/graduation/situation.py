"""What a plan to graduation is made from, and what comes of it. Free of heavy imports."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from engine.degree.holdings import earned, expected
from engine.degree.layout import Layout
from engine.degree.rules import Holding, Record
from engine.graduation.prospectus import FutureTerm, Prospectus
from engine.prerequisites import Progress, check

Terms = tuple[tuple[str, ...], ...]  # the courses of each slot


class Slot(NamedTuple):
    """A term that the plan may use."""

    term: FutureTerm
    room: float  # credits; 0 for a term away


@dataclass(frozen=True)
class Situation:
    prospectus: Prospectus
    layouts: tuple[Layout, ...]  # the major, then further majors and minors
    record: Record  # its courses under way end before the first slot
    slots: tuple[Slot, ...]
    registered: Mapping[str, int] = field(default_factory=dict)  # facts, whatever the rules say
    pinned: Mapping[str, int] = field(default_factory=dict)  # wishes, which keep to the rules
    liking: Mapping[str, float] = field(default_factory=dict)  # 0 to 1; absent counts as less
    usual_slot: Mapping[str, int] = field(default_factory=dict)  # negative if overdue
    risk: Callable[[str], float] = lambda course: 0.0

    @cached_property
    def progress(self) -> Progress:
        """As it will be when the plan begins."""
        marks: dict[str, float | None] = {}
        for course, _, grade, *_ in earned(self.record):
            before = marks.get(course)
            marks[course] = before if grade is None else max(grade, before or grade)
        now = sum(each.credits for each in earned(self.record))
        then = sum(each.credits for each in expected(self.record, self.layouts[0].catalogue))
        under_way = {each.course for each in self.record.under_way}
        return Progress(marks, under_way, credits=now, credits_under_way=then - now)

    @cached_property
    def held(self) -> Set[str]:
        return {*self.progress.passed, *self.progress.under_way}

    @cached_property
    def retakes(self) -> Set[str]:
        """Sat before, so a retake if a plan has it."""
        repeatable = self.layouts[0].catalogue.repeatable
        return {c for c, _, _, won, _ in self.record.results if not (won and c in repeatable)}

    @cached_property
    def coming(self) -> int:
        """The slot whose timetable is known, or -1."""
        labels = [slot.term.label for slot in self.slots]
        return labels.index(self.prospectus.coming) if self.prospectus.coming in labels else -1

    def credits(self, course: str) -> float:
        return self.prospectus.courses[course].credits

    def is_required(self, course: str) -> bool:
        return any(course in layout.required for layout in self.layouts)

    def with_room(self, slot: int, room: float) -> "Situation":
        slots = list(self.slots)
        slots[slot] = slots[slot]._replace(room=min(room, slots[slot].room))
        return replace(self, slots=tuple(slots))

    def after(self, terms: Terms, failed: Set[str] = frozenset()) -> "Situation":
        """Once these first terms have been sat. A fail is of the latest attempt."""
        sat = [*self.record.under_way]
        sat += [Holding(course, self.credits(course)) for term in terms for course in term]
        lost = {each.course: place for place, each in enumerate(sat) if each.course in failed}
        record = replace(
            self.record,
            results=(*self.record.results, *(sat[p]._replace(earned=False) for p in lost.values())),
            under_way=tuple(each for p, each in enumerate(sat) if p not in lost.values()),
        )
        gone = len(terms)

        def later(slots: Mapping[str, int]) -> dict[str, int]:
            return {course: slot - gone for course, slot in slots.items() if slot >= gone}

        then = replace(
            self,
            record=record,
            slots=self.slots[gone:],
            registered=later(self.registered),
            pinned=later(self.pinned),
            usual_slot={course: slot - gone for course, slot in self.usual_slot.items()},
        )
        kept = {c: slot for c, slot in then.registered.items() if not then._rests_on(c, failed)}
        return replace(then, registered=kept)

    def _rests_on(self, course: str, failed: Set[str]) -> bool:
        """A registration lapses with the fail of its prerequisite."""
        needs = self.prospectus.courses[course].needs
        return not failed.isdisjoint(check(needs, self.progress).missing)


@dataclass(frozen=True)
class Plan:
    terms: Terms  # up to the last that has a course
    credits: float
    proven: bool = True  # no plan ends earlier; False where the search was cut short
    assumed: tuple[str, ...] = ()  # averages and checks by hand that are still to be met

    @property
    def courses(self) -> tuple[str, ...]:
        return tuple(course for term in self.terms for course in term)

    def term(self, slot: int) -> tuple[str, ...]:
        return self.terms[slot] if 0 <= slot < len(self.terms) else ()

    def slot_of(self, course: str) -> int | None:
        return next((slot for slot, term in enumerate(self.terms) if course in term), None)


Why = Literal["not_offered", "credits", "prerequisites", "excluded", "clash", "rules", "cut_short"]


@dataclass(frozen=True)
class NoPlan:
    why: Why
    rules: tuple[str, ...] = ()  # requirements that cannot be met together
    course: str = ""  # that cannot be taken
    needed_for: str = ""  # the course that asks for it
    pinned: str = ""  # the wish in the way
