"""Whether courses fit into one week. A section is an integer, and two clash if they share a bit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Sections = tuple[int, ...]  # any one will do


@dataclass(slots=True)
class Effort:
    """Steps left to take. Timetabling is hard in general, and a reply cannot wait for ever."""

    left: int = 20_000

    def spend(self, steps: int) -> bool:
        self.left -= steps
        return self.left > 0


class Timetable(NamedTuple):
    fixed: int = 0  # taken whichever sections are chosen
    flexible: tuple[Sections, ...] = ()
    busy: int = 0  # taken under one choice of sections that works
    forced: tuple[Sections, ...] = ()  # held although they clash with the rest

    def adding(self, sections: Sections, effort: Effort | None = None) -> "Timetable | None":
        """None if no choice of sections works, those of the earlier courses included, or if the
        effort runs out."""
        free = tuple(week for week in sections if not week & self.fixed)
        for course in self.forced:
            free = tuple(week for week in free if not all(week & each for each in course))
        if not free:
            return None
        if len(free) == 1:
            fixed, flexible = self.fixed | free[0], self.flexible
        else:
            fixed, flexible = self.fixed, (*self.flexible, free)
        for week in free:
            if not week & self.busy:
                return Timetable(fixed, flexible, self.busy | week, self.forced)
        busy = _arrange(fixed, flexible, effort or Effort())
        return None if busy is None else Timetable(fixed, flexible, busy, self.forced)

    def rules_out(self, sections: Sections) -> bool:
        """Whether a clash is certain, which a search that was cut short does not show."""
        effort = Effort()
        return self.adding(sections, effort) is None and effort.left > 0

    def forcing(self, courses: Iterable[Sections]) -> "Timetable":
        """For courses that the student has no say in. Where they clash among themselves, either
        might be the one attended, so the hours of both are kept free."""
        table = self
        for sections in courses:
            table = table.adding(sections) or table._replace(forced=(*table.forced, sections))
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
