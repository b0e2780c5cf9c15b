"""The ways to attend each course of a term, and why a fit between them may be uncertain."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from engine.planning.timetable.clashes import Grid, are_apart
from engine.planning.timetable.fitting import Effort, Sections, Timetable
from engine.planning.timetable.meetings import Section

MOST_CHOICES = 2000  # of one course; a component that would make more is left unchecked


@dataclass(frozen=True)
class UncheckedTime:
    reason: Literal[
        "no_timetable",  # the university gives no time for any course in the coming term
        "unannounced",
        "unread",
        "not_comparable",  # periods against clock times, weeks against dates
        "cut_short",  # too many combinations of sections to try
    ]
    course_id: str  # whose time it is: the course asked about, or a held one
    text: str = ""  # as the registrar wrote it
    other_id: str = ""  # not_comparable: the held course
    other_text: str = ""


class Way(NamedTuple):
    """One section of each component."""

    bits: int
    sections: tuple[Section, ...]
    is_whole: bool = True


class TermTimes:
    def __init__(self, courses: Mapping[str, Sequence[Section]]) -> None:
        self._courses = courses
        sections = [section for listed in courses.values() for section in listed]
        self.is_blank = not any(section.text for section in sections)
        self.grid = Grid(meeting for section in sections for meeting in section.meetings)
        self._sections: dict[str, Sections] = {}
        self._choices: dict[str, list[Way]] = {}
        self._left: dict[str, list[Way]] = {}

    def only(self, ways: Mapping[str, list[Way]]) -> "TermTimes":
        """The same term, with no other way to attend these courses."""
        fewer = copy(self)
        fewer._left = {**self._left, **ways}
        return fewer

    def sections(self, course_id: str) -> Sections:
        """Only the times that are sure: an unread section clashes with nothing."""
        if course_id in self._left:
            return _any_of([way.bits for way in self._left[course_id]])
        if course_id not in self._sections:
            listed = self._courses[course_id]
            if len({section.component for section in listed}) == 1:
                ways = [self.grid.bits(section.meetings) for section in listed]
            else:
                ways = [choice.bits for choice in self.ways(course_id)]
            self._sections[course_id] = _any_of(ways)
        return self._sections[course_id]

    def ways(self, course_id: str) -> list[Way]:
        if course_id not in self._choices:
            self._choices[course_id] = self._combine(self._courses[course_id] or (Section(),))
        return self._left.get(course_id, self._choices[course_id])

    def _combine(self, sections: Sequence[Section]) -> list[Way]:
        components: dict[str, dict[object, Section]] = {}
        for section in sections:
            times = section.state, *(m._replace(room="") for m in section.meetings)
            components.setdefault(section.component, {}).setdefault(times, section)
        choices = [Way(0, ())]
        for alike in sorted(components.values(), key=len):
            if len(choices) * len(alike) > MOST_CHOICES:
                return [choice._replace(is_whole=False) for choice in choices]
            options = [(self.grid.bits(each.meetings), each) for each in alike.values()]
            pairs = list(product(choices, options))
            # A course whose own components always overlap is listed that way on purpose.
            possible = [(c, option) for c, option in pairs if not c.bits & option[0]] or pairs
            choices = [Way(c.bits | bits, (*c.sections, each)) for c, (bits, each) in possible]
        return choices

    def unchecked(self, course_id: str, held: Sequence[str]) -> tuple[UncheckedTime, ...]:
        """Nothing where the course surely fits beside the held ones, or surely does not."""
        if self.is_blank:
            return (UncheckedTime("no_timetable", course_id),)
        table, firm, effort = Timetable(), set(), Effort()
        for other in held:
            if added := table.adding(self.sections(other), effort):
                table = added
                firm.add(other)
            else:
                table = table.forcing([self.sections(other)])
        fewest: list[UncheckedTime] = []
        for own in self.ways(course_id):
            if table.adding((own.bits,), effort):
                if not (doubts := self._doubts(course_id, own, held, firm, effort)):
                    return ()
                fewest = min(fewest or doubts, doubts, key=len)
            if effort.left <= 0:
                return (UncheckedTime("cut_short", course_id),)
        return tuple(dict.fromkeys(fewest))

    def _doubts(
        self, course_id: str, own: Way, held: Sequence[str], firm: set[str], effort: Effort
    ) -> list[UncheckedTime]:
        """About one way to attend, which is not known to clash."""
        doubts, spare = list(_unknown(course_id, own)), []
        if not any(section.meetings for section in own.sections):
            return doubts
        table: Timetable | None = Timetable()
        for other in held:
            ways = [way for way in self.ways(other) if not way.bits & own.bits]
            effort.spend(len(ways))
            each = [[*_unknown(other, w), *_incomparable(course_id, own, other, w)] for w in ways]
            sure = tuple(way.bits for way, found in zip(ways, each, strict=True) if not found)
            least = min(filter(None, each), key=len, default=[])
            if not sure:
                doubts += least
            elif table and other in firm:
                table = table.adding(sure, effort)
                spare += least
        # Where the sure sections of the held courses clash, the fit rests on the others.
        return doubts or ([] if table else spare or [UncheckedTime("cut_short", course_id)])


def _any_of(ways: list[int]) -> Sections:
    return (0,) if 0 in ways else tuple(dict.fromkeys(ways))


def _unknown(course_id: str, choice: Way) -> Iterator[UncheckedTime]:
    for section in choice.sections:
        if section.state != "known":
            yield UncheckedTime(section.state, course_id, section.text)
    if not choice.is_whole:
        yield UncheckedTime("cut_short", course_id)


def _incomparable(course_id: str, own: Way, other_id: str, other: Way) -> Iterator[UncheckedTime]:
    for mine, theirs in product(own.sections, other.sections):
        if not all(are_apart(a, b) for a in mine.meetings for b in theirs.meetings):
            yield UncheckedTime("not_comparable", course_id, mine.text, other_id, theirs.text)
