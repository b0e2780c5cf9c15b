"""The people of a gradebook's rows, and its rows as those of known students."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from storage.errors import Refusal
from storage.gradebooks.matching import Person
from storage.importing.values import cells


class Twice(Refusal):
    def __init__(self, source: str, person: Person) -> None:
        super().__init__(
            f'{source} has two rows with different scores for "{person}". Keep one of them.'
        )
        self.person = person


def people_in(frame: pd.DataFrame) -> tuple[cells.Positions, list[Person]]:
    """Each row's person, and the people."""
    blank = cells.constant("", frame.index)
    group, found = cells.combinations([frame.get(name, blank) for name in Person._fields])
    return group, [Person(*each) for each in found]


def of_students(source: str, frame: pd.DataFrame, students: Sequence[str]) -> pd.DataFrame:
    """`students` has an id for each of `people_in`, or a blank to leave their rows out."""
    person, people = people_in(frame)
    rows = frame.assign(student_id=cells.coded(students, person, frame.index))
    kept = cells.filled(rows["student_id"])
    rows, person = rows[kept], person[kept]
    group, first = cells.groups([rows[n] for n in ("term", "course_id", "student_id", "item")])
    scores = cells.codes(rows["score"])
    for row in np.flatnonzero(scores != scores[first][group])[:1]:
        raise Twice(source, people[person[row]])
    return rows.iloc[np.sort(first)]
