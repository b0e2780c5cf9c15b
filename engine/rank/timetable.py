"""Whether courses fit into one week. A section is an integer with a bit for each minute."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from engine.rank.schedule import Meetings

Sections = tuple[int, ...]  # any one will do


@dataclass(slots=True)
class Effort:
    """Steps left to take. Timetabling is hard in general, and a reply cannot wait for ever."""

    left: int = 20_000

    def spend(self, steps: int) -> bool:
        self.left -= steps
        return self.left > 0


@lru_cache(maxsize=8192)
def as_bits(sections: tuple[Meetings, ...]) -> Sections:
    weeks = []
    for meetings in sections:
        week = 0
        for start, end in meetings:
            week |= (1 << end) - (1 << start)
        weeks.append(week)
    return tuple(weeks) or (0,)


@dataclass(frozen=True, slots=True)
class Timetable:
    fixed: int = 0  # taken whichever sections are chosen
    flexible: tuple[Sections, ...] = ()
    busy: int = 0  # taken under one choice of sections that works

    def adding(self, sections: Sections, effort: Effort | None = None) -> "Timetable | None":
        """None only if no choice of sections works, those of the earlier courses included."""
        free = tuple(week for week in sections if not week & self.fixed)
        if not free:
            return None
        if len(free) == 1:
            fixed, flexible = self.fixed | free[0], self.flexible
        else:
            fixed, flexible = self.fixed, (*self.flexible, free)
        for week in free:
            if not week & self.busy:
                return Timetable(fixed, flexible, self.busy | week)
        busy = _arrange(fixed, flexible, effort or Effort())
        return None if busy is None else Timetable(fixed, flexible, busy)

    def forcing(self, courses: Iterable[Sections]) -> "Timetable":
        """For courses that the student has no say in. Where they clash among themselves, either
        might be the one attended, so the hours of both are kept free."""
        table = self
        for sections in courses:
            if (added := table.adding(sections)) is None:
                week = min(sections, key=lambda each: (each & ~table.busy).bit_count())
                added = Timetable(table.busy | week, (), table.busy | week)
            table = added
        return table


def _arrange(busy: int, courses: Sequence[Sections], effort: Effort) -> int | None:
    if not courses:
        return busy
    options = [tuple(week for week in sections if not week & busy) for sections in courses]
    tightest, *rest = sorted(options, key=len)
    for week in tightest:
        if not effort.spend(2 + sum(map(len, rest))):
            break
        if (found := _arrange(busy | week, rest, effort)) is not None:
            return found
    return None
