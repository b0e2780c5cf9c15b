"""What is published of a course's gradebooks, and a student's `Work` from it. Pure Python."""

from dataclasses import dataclass
from typing import NamedTuple

from engine.coursework.update import Yardstick
from engine.coursework.work import STATES, Item, Work


class Row(NamedTuple):
    states: str  # a digit for each item: its place in STATES
    scores: tuple[float | None, ...]
    max_scores: tuple[float | None, ...] | None = None  # where they are not the sheet's
    dues: tuple[float | None, ...] | None = None


@dataclass(frozen=True)
class Sheet:
    """One section's gradebook. A student is shown their own row only."""

    items: tuple[str, ...]
    max_scores: tuple[float | None, ...]
    dues: tuple[float | None, ...]
    weights: tuple[float, ...]
    weights_guessed: bool
    guessed_maxima: dict[str, float]
    against: Yardstick
    rows: dict[str, Row]

    def items_of(self, student_id: str) -> tuple[Item, ...]:
        row = self.rows[student_id]
        states = [STATES[int(digit)] for digit in row.states]
        weights = [w * (state != "excused") for w, state in zip(self.weights, states, strict=True)]
        left = max(1 - sum(self.weights) + sum(weights), 1e-9)
        maxima, dues = row.max_scores or self.max_scores, row.dues or self.dues
        own = (weight / left for weight in weights)
        return tuple(map(Item, self.items, states, row.scores, maxima, own, dues))


@dataclass(frozen=True)
class CourseWork:
    """One course in one term, as staff or as its students may see it."""

    term: str
    course_id: str
    sheets: tuple[Sheet, ...]

    def sheet_of(self, student_id: str) -> Sheet | None:
        return next((each for each in self.sheets if student_id in each.rows), None)

    def work_of(self, student_id: str) -> Work | None:
        """Without a forecast."""
        if (sheet := self.sheet_of(student_id)) is None:
            return None
        items = sheet.items_of(student_id)
        return Work(self.term, self.course_id, items, sheet.weights_guessed, sheet.guessed_maxima)

    def missing(self) -> dict[str, list[str]]:
        """The names of each student's missing items."""
        gap = str(STATES.index("missing"))
        return {
            id_: [name for name, state in zip(sheet.items, row.states, strict=True) if state == gap]
            for sheet in self.sheets
            for id_, row in sheet.rows.items()
            if gap in row.states
        }
