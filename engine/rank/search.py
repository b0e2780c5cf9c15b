"""The exact best bundles, by branch and bound."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import NamedTuple

from engine.rank.timetable import Sections, Timetable

BUNDLES = 3
MOST_STEPS = 400_000  # candidates looked at in one search, which bounds a reply's time
TOLERANCE = 1e-9


class Candidate(NamedTuple):
    course_id: str
    value: float
    credits: float
    sections: Sections


class _Entry(NamedTuple):
    candidate: Candidate
    cost: float  # the credits, weighed against the value
    always: int  # the minutes that it takes in every section
    slot: int  # entries with the same slot all clash with each other


@dataclass(frozen=True)
class Found:
    bundles: tuple[tuple[str, ...], ...]  # best first; smaller than asked if no more fit together
    exact: bool = True  # False if the search was cut off, with the best that it had seen


def best_bundles(
    candidates: Sequence[Candidate], count: int, room: float, timetable: Timetable
) -> Found:
    """The best bundle, then each time the best with at least half its courses different from
    every one before."""
    ranked = sorted(candidates, key=lambda each: (-each.value, each.course_id))
    exact = True
    for size in range(min(count, len(ranked)), 0, -1):
        search = _Search(ranked, size, room)
        while len(search.found) < BUNDLES and search.find_next(timetable):
            pass
        exact = exact and search.exact
        if search.found:
            return Found(tuple(search.found), exact)
    return Found((), exact)


class _Search:
    def __init__(self, ranked: list[Candidate], size: int, room: float) -> None:
        self.size, self.room, self.exact = size, room + TOLERANCE, True
        self.price = _credit_price(ranked, size, room)
        self.entries = []
        for place, each in enumerate(ranked):
            always = reduce(and_, each.sections)
            slot = (always & -always).bit_length() or -1 - place
            self.entries.append(_Entry(each, self.price * each.credits, always, slot))
        self.found: list[tuple[str, ...]] = []

    def find_next(self, timetable: Timetable) -> bool:
        self.best: tuple[str, ...] = ()
        self.best_value, self.steps = -math.inf, 0
        self._extend((), 0.0, self.room, timetable, self.entries)
        if self.best:
            self.found.append(self.best)
        return bool(self.best)

    def _extend(
        self, chosen: tuple[str, ...], value: float, room: float, table: Timetable,
        entries: list[_Entry],
    ) -> None:  # fmt: skip
        need = self.size - len(chosen)
        entries = self._still_open(entries, chosen, room, table) if need > 1 else entries
        barred = self._barred(chosen)
        for place, entry in enumerate(entries):
            self.steps += 1
            if self.steps > MOST_STEPS:
                self.exact = False
                return
            if value + self._bound(entries, place, need, room) <= self.best_value + TOLERANCE:
                return
            each = entry.candidate
            if each.credits > room or each.course_id in barred:
                continue
            if (added := table.adding(each.sections)) is None:
                continue
            bundle, worth = (*chosen, each.course_id), value + each.value
            if need == 1:
                self.best, self.best_value = bundle, worth
                return
            self._extend(bundle, worth, room - each.credits, added, entries[place + 1 :])

    def _barred(self, chosen: tuple[str, ...]) -> set[str]:
        """Courses that would make the bundle too like an earlier one."""
        limit = self.size // 2
        full = (b for b in self.found if sum(course in b for course in chosen) >= limit)
        return {course for bundle in full for course in bundle}

    def _still_open(
        self, entries: list[_Entry], chosen: tuple[str, ...], room: float, table: Timetable
    ) -> list[_Entry]:
        self.steps += len(entries)
        barred, fixed, need = self._barred(chosen), table.fixed, self.size - len(chosen)
        kept = [e for e in entries if not e.always & fixed and e.candidate.course_id not in barred]
        lightest = sorted(entry.candidate.credits for entry in kept)[:need]
        if len(lightest) < need or sum(lightest) > room:
            return []
        spare = room - sum(lightest[:-1])
        return [entry for entry in kept if entry.candidate.credits <= spare]

    def _bound(self, entries: list[_Entry], start: int, need: int, room: float) -> float:
        """The most that `need` of the entries from `start` on could be worth."""
        if need == 1:
            return entries[start].candidate.value
        leaders: dict[int, float] = {}
        for place in range(start, len(entries)):
            leaders.setdefault(entries[place].slot, entries[place].candidate.value)
            if len(leaders) == need:
                break
        else:
            return -math.inf
        bound = sum(leaders.values())
        if not self.price:
            return bound
        self.steps += len(entries) - start
        net = sorted([entry.candidate.value - entry.cost for entry in entries[start:]])
        return min(bound, sum(net[-need:]) + self.price * room)


def _credit_price(ranked: list[Candidate], size: int, room: float) -> float:
    """The Lagrange multiplier of the budget: any price gives a valid bound, this one the best."""

    def over_budget(price: float) -> bool:
        best = sorted(ranked, key=lambda each: price * each.credits - each.value)[:size]
        return sum(each.credits for each in best) > room

    if size < 3 or not over_budget(0):
        return 0.0
    low, high = 1e-4, 1e4
    for _ in range(14):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if over_budget(middle) else (low, middle)
    return high
