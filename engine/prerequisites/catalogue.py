"""Every course's requirement, read against the catalogue and the grading scale."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from engine.prerequisites.names import CourseNames
from engine.prerequisites.reading import Reader
from engine.prerequisites.requirement import Requirement
from engine.scale import Scale

COLUMNS = ("prerequisites", "corequisites", "excludes")


@dataclass(frozen=True)
class Marking:
    """How the catalogue writes grades."""

    words: Mapping[str, float] = field(default_factory=dict)  # the mark of each letter

    def mark_of(self, scale: Scale, grade: str, failing: bool = False) -> float | None:
        """On the engine's scale. A number that would fail here is from some other scale,
        unless a `failing` mark makes sense, as it does for an average."""
        mark = self.words.get(grade)
        if mark is None and grade[0].isdigit() and (grade[-1] != "%" or scale.high == 100):
            mark = float(grade.rstrip("%"))
        mark = None if mark is None else scale.shown(mark)
        least = scale.low if failing else scale.pass_mark
        return mark if mark is not None and least <= mark <= scale.high else None


def read_requirements(
    courses: pd.DataFrame, other_codes: Mapping[str, str], scale: Scale, marking: Marking
) -> dict[str, Requirement]:
    """Of the courses that have any. `courses` is `University.courses`."""
    # A repeatable course may have earned its credits any number of times.
    credits = courses.credits[courses.credits_known & ~courses.repeatable].to_dict()
    names = CourseNames(courses.title.to_dict(), other_codes)
    reader = Reader(names, partial(marking.mark_of, scale), credits)
    texts = courses[list(COLUMNS)]
    read = {course: reader.read(*columns) for course, *columns in texts.itertuples()}
    return {course: need for course, need in read.items() if need != Requirement()}
