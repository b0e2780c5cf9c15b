"""The exact best bundles, by branch and bound."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import NamedTuple

from engine.planning.timetable.fitting import Effort, Sections, Timetable

BUNDLES = 3
# Steps in the search for one bundle. Each search that runs out of them halves it for the next.
MOST_STEPS = 400_000
FEWEST_STEPS = 10_000
CHOICE_STEPS = 8  # trying a candidate, against one for a glance at it
TOLERANCE = 1e-9


class Candidate(NamedTuple):
    course_id: str
    value: float
    credits: float
    sections: Sections


class _Entry(NamedTuple):
    candidate: Candidate
    cost: float  # the credits, weighed against the value
    always: int  # the times that it takes in every section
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
    steps = MOST_STEPS
    found: list[tuple[str, ...]] = []
    for size in range(min(count, len(ranked)), 0, -1):
        search = _Search(ranked, size, room, found)
        while len(found) < BUNDLES:
            bundle = search.best_new(timetable, effort := Effort(steps))
            steps = steps if effort.left > 0 else max(steps // 2, FEWEST_STEPS)
            if not bundle:
                break
            found.append(bundle)
        if found:
            break
    return Found(tuple(found), steps == MOST_STEPS)


class _Search:
    def __init__(
        self, ranked: list[Candidate], size: int, room: float, found: list[tuple[str, ...]]
    ) -> None:
        self.size, self.room, self.found = size, room + TOLERANCE, found
        self.price = _credit_price(ranked, size, room)
        self.entries = []
        for place, each in enumerate(ranked):
            always = reduce(and_, each.sections)
            slot = (always & -always).bit_length() or -1 - place
            self.entries.append(_Entry(each, self.price * each.credits, always, slot))

    def best_new(self, timetable: Timetable, effort: Effort) -> tuple[str, ...]:
        self.best: tuple[str, ...] = ()
        self.best_value, self.effort = -math.inf, effort
        self._extend((), 0.0, self.room, timetable, self.entries)
        return self.best

    def _extend(
        self, chosen: tuple[str, ...], value: float, room: float, table: Timetable,
        entries: list[_Entry],
    ) -> None:  # fmt: skip
        need = self.size - len(chosen)
        entries = self._still_open(entries, chosen, room, table) if need > 1 else entries
        barred = self._barred(chosen)
        for place, entry in enumerate(entries):
            if not self.effort.spend(CHOICE_STEPS):
                return
            if value + self._bound(entries, place, need, room) <= self.best_value + TOLERANCE:
                return
            each = entry.candidate
            if each.credits > room or each.course_id in barred:
                continue
            if (added := table.adding(each.sections, self.effort)) is None:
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
        self.effort.spend(len(entries))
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
        self.effort.spend(place - start)
        bound = sum(leaders.values())
        if not self.price:
            return bound
        self.effort.spend((len(entries) - start) // 2)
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
