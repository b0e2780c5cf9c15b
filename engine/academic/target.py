"""The mark that the courses under way must get for an overall average. Free of heavy imports."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from engine.scale import Scale

ROUNDING = 1e-9


class Mark(NamedTuple):
    course_id: str
    credits: float
    grade: float | None  # None while it is awaited
    repeatable: bool = False


@dataclass(frozen=True)
class Prospects:
    """`marks` are those that count today, and then those awaited, each oldest first."""

    marks: Sequence[Mark]
    retake: str
    scale: Scale

    def average(self, awaited: float | None) -> float | None:
        """If every awaited mark is this one; with None, as it stands."""
        counted: dict[object, tuple[float, float]] = {}
        for place, mark in enumerate(self.marks):
            grade = awaited if mark.grade is None else mark.grade
            key = place if self.retake == "all" or mark.repeatable else mark.course_id
            if grade is not None and (
                key not in counted
                or self.retake == "latest"
                or (self.retake == "best" and grade >= counted[key][0])
            ):
                counted[key] = grade, mark.credits
        weight = sum(credits for _, credits in counted.values())
        points = sum(grade * credits for grade, credits in counted.values())
        return points / weight if weight else None

    def needed(self, target: float) -> float | None:
        """The least mark from which all higher ones reach it too. None if the top does not."""

        def gap(mark: float) -> float:
            return (self.average(mark) or 0.0) - target + ROUNDING

        if gap(self.scale.high) < 0:
            return None
        # The average is linear in the mark, except where a retake overtakes an earlier one.
        known = (mark.grade for mark in self.marks if mark.grade is not None)
        corners = sorted({self.scale.low, self.scale.high, *map(self.scale.clip, known)})
        for high, low in pairwise(reversed(corners)):
            middle = (low + high) / 2
            slope = (gap(middle) - gap(low)) / (middle - low)
            if gap(low) + slope * (high - low) < 0:
                return high
            if gap(low) < 0:
                return low - gap(low) / slope
        return self.scale.low
