"""When two meetings surely overlap, and when they surely do not. Between the two lies doubt."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable
from datetime import date
from functools import reduce
from operator import or_

from engine.planning.timetable.meetings import ALTERNATE, HALVES, NO_YEAR, Meeting, Weeks

WHOLE_TERM = Weeks()


def are_apart(one: Meeting, other: Meeting) -> bool:
    if one.day != other.day:
        return True
    if one.clock and other.clock:
        if one.clock[1] <= other.clock[0] or other.clock[1] <= one.clock[0]:
            return True
    elif one.periods and other.periods and {*one.periods}.isdisjoint(other.periods):
        return True
    a, b = one.weeks, other.weeks
    return bool(
        (a.numbers and b.numbers and {*a.numbers}.isdisjoint(b.numbers))
        or (a.dates and b.dates and _dates_are_apart(a, b, one.day))
        or {a.part, b.part} == {*HALVES}
    )


def _dates_are_apart(a: Weeks, b: Weeks, day: int) -> bool:
    if _has_year(a) and _has_year(b):
        return {*_dates(a, day)}.isdisjoint(_dates(b, day))
    return _days_of_year(a).isdisjoint(_days_of_year(b))


def _has_year(weeks: Weeks) -> bool:
    return weeks.dates is not None and weeks.dates[0].year != NO_YEAR


def _ordinals(weeks: Weeks) -> range:
    return (
        range(weeks.dates[0].toordinal(), weeks.dates[1].toordinal() + 1)
        if weeks.dates
        else range(0)
    )


def _dates(weeks: Weeks, day: int) -> list[int]:
    return [ordinal for ordinal in _ordinals(weeks) if (ordinal - 1) % 7 == day]


def _days_of_year(weeks: Weeks) -> set[tuple[int, int]]:
    return {(each.month, each.day) for each in map(date.fromordinal, _ordinals(weeks))}


def _occasions(weeks: Weeks, day: int) -> Iterable[Hashable]:
    """Two parts of the term that have one of these in common surely overlap on that day."""
    if ALTERNATE in weeks.part:
        return ()
    if sum(map(bool, weeks)) > 1 or weeks.part:
        return (weeks,)
    if weeks.numbers:
        return (("week", number) for number in weeks.numbers)
    if _has_year(weeks):
        return _dates(weeks, day)
    # Without a year the weekdays are unknown, so it takes seven days in common.
    return [*_ordinals(weeks)[:-6]] or (weeks,)


class Grid:
    """Gives meetings bits, so that two share one exactly if they surely overlap.

    Each day has a bit for every period and every time at which some class starts, since of two
    classes that overlap one starts during the other. These repeat for each part of the term.
    """

    def __init__(self, meetings: Iterable[Meeting]) -> None:
        by_day = defaultdict(list)
        for meeting in set(meetings):
            by_day[meeting.day].append(meeting)
        self.size = 0
        self._bits: dict[Meeting, int] = {}
        for day in sorted(by_day):
            self._add_day(day, by_day[day])

    def bits(self, meetings: Iterable[Meeting]) -> int:
        return reduce(or_, map(self._bits.__getitem__, meetings), 0)

    def _add_day(self, day: int, meetings: list[Meeting]) -> None:
        starts = sorted({meeting.clock[0] for meeting in meetings if meeting.clock})
        periods = sorted({period for meeting in meetings for period in meeting.periods})
        width = len(starts) + len(periods)
        parts = _parts({meeting.weeks for meeting in meetings} - {WHOLE_TERM}, day) or [()]
        repeats: dict[Weeks, int] = defaultdict(int)
        for place, part in enumerate(parts):
            for weeks in (WHOLE_TERM, *part):
                repeats[weeks] |= 1 << (self.size + place * width)
        for meeting in meetings:
            if meeting.clock:
                start, end = meeting.clock
                times = (1 << bisect_left(starts, end)) - (1 << bisect_left(starts, start))
            else:
                times = sum(1 << len(starts) + periods.index(each) for each in {*meeting.periods})
            self._bits[meeting] = times * repeats[meeting.weeks]
        self.size += len(parts) * width


def _parts(spans: set[Weeks], day: int) -> list[tuple[Weeks, ...]]:
    """Each different set of spans that meet together on some occasion."""
    together = defaultdict(list)
    for weeks in sorted(spans, key=repr):
        for occasion in _occasions(weeks, day):
            together[occasion].append(weeks)
    return list(dict.fromkeys(map(tuple, together.values())))
