"""A section's gradebook as a table of students by items, from the tidy rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.arrays import Flags, Floats, Ints

COLUMNS = {
    "student_id": "", "term": "", "course_id": "", "section": "", "item": "", "position": 0,
    "score": np.nan, "mark": "", "max_score": np.nan, "weight": np.nan, "due": np.nan,
    "released": True,
}  # fmt: skip


@dataclass(frozen=True)
class Gradebook:
    """Tables have a row per student and a column per item; unknown numbers are NaN."""

    term: str
    course_id: str
    students: list[str]
    items: list[str]  # by due date, else by position
    weights: Floats  # by item, as written
    score: Floats
    max_score: Floats
    due: Floats
    excused: Flags
    submitted: Flags  # handed in, and not marked
    hidden: Flags  # not released to the student

    def without(self, cells: Flags) -> "Gradebook":
        """As it was before anything was entered in those cells, or columns."""
        cells = np.broadcast_to(cells, self.score.shape)
        return replace(
            self,
            score=np.where(cells, np.nan, self.score),
            excused=self.excused & ~cells,
            submitted=self.submitted | cells,
        )

    @property
    def as_released(self) -> "Gradebook":
        return self.without(self.hidden)

    @cached_property
    def has_unreleased(self) -> bool:
        return bool((self.hidden & (~np.isnan(self.score) | self.excused).any(axis=0)).any())

    def next_due(self, now: float) -> float | None:
        """When a blank may next turn into missing work."""
        ahead = self.due[(self.due >= now) & np.isnan(self.score)]
        return float(ahead.min()) if len(ahead) else None


def gradebooks(rows: pd.DataFrame, codes: Mapping[str, str] | None = None) -> Iterator[Gradebook]:
    """`rows` has COLUMNS, and `codes` the code now in use for each other code of a course.

    A student with work in two sections of a course, such as a lecture and a lab, has one
    gradebook of both, shared with those who are in the same two.
    """
    if rows.empty:
        return
    student, students = pd.factorize(rows.student_id, sort=True)
    item, items = pd.factorize(rows["item"], sort=True)
    term, terms = pd.factorize(rows.term, sort=True)
    code, written = pd.factorize(rows.course_id)
    final, courses = pd.factorize(
        written.map(lambda each: (codes or {}).get(each, each)), sort=True
    )
    course = final[code]
    book = _books(term * len(courses) + course, student, pd.factorize(rows.section, sort=True)[0])
    score, maximum, weight, due, position = (
        rows[name].to_numpy(float) for name in ("score", "max_score", "weight", "due", "position")
    )
    maximum = np.where(maximum > 0, maximum, np.nan)
    excused, submitted = ((rows.mark == mark).to_numpy(bool) for mark in ("excused", "submitted"))
    hidden = ~rows.released.to_numpy(bool)
    student_ids, names = students.to_numpy(object), items.to_numpy(object)
    # Where an item stands twice for a student, the row with a score comes last, and wins.
    order = np.lexsort((~np.isnan(score), book))
    for own in np.split(order, np.flatnonzero(np.diff(book[order])) + 1):
        who, row = np.unique(student[own], return_inverse=True)
        what, column = np.unique(item[own], return_inverse=True)
        table = partial(_table, own, row, column)
        dues, maxima, hiding = table(due, np.nan), table(maximum, np.nan), table(hidden, False)
        absent = table(np.broadcast_to(False, len(rows)), True)
        ranked = _in_order(np.fmin.reduce(table(position, np.nan)), np.fmin.reduce(dues))
        yield Gradebook(
            term=terms[term[own[0]]],
            course_id=courses[course[own[0]]],
            students=student_ids[who].tolist(),
            items=names[what[ranked]].tolist(),
            weights=np.fmax.reduce(table(weight, np.nan))[ranked],
            score=table(score, np.nan)[:, ranked],
            max_score=_filled(maxima)[:, ranked],
            due=_filled(dues)[:, ranked],
            excused=table(excused, False)[:, ranked],
            submitted=table(submitted, False)[:, ranked],
            hidden=(hiding | absent & hiding.any(axis=0))[:, ranked],
        )


def _books(offering: Ints, student: Ints, section: Ints) -> Ints:
    """A number for each offering and set of sections."""
    seat = pd.factorize(offering * (student.max() + 1) + student)[0]
    count = section.max() + 1
    seats, sections = np.divmod(np.unique(seat * count + section), count)
    sets = np.zeros(seat.max() + 1, np.intp)
    sets[seats] = sections
    if (several := np.bincount(seats)[seats] > 1).any():
        joined = pd.Series(sections[several]).groupby(seats[several]).agg(tuple)
        sets[joined.index] = count + pd.factorize(joined)[0]
    return np.asarray(offering * (sets.max() + 1) + sets[seat])


def _table(own: Ints, row: Ints, column: Ints, values: NDArray[Any], blank: object) -> NDArray[Any]:
    cells = np.full((row.max() + 1, column.max() + 1), blank)
    cells[row, column] = values[own]
    return cells


def _in_order(position: Floats, due: Floats) -> Ints:
    """Items with a date change places among themselves; the others stay."""
    order = np.argsort(position, kind="stable")
    dated = ~np.isnan(due[order])
    order[dated] = order[dated][np.argsort(due[order][dated], kind="stable")]
    return order


def _filled(cells: Floats) -> Floats:
    return np.where(np.isnan(cells), np.fmax.reduce(cells), cells)
