"""What marks say about electives: which are lenient, and which draw on the same talent."""

import numpy as np
import pandas as pd
from scipy.stats import linregress

from engine.arrays import Floats, Ints
from engine.electives.choices import by_course
from engine.planning.history import ProgramHistory

FEWEST_PAIRS = 20
WEAKEST_RELATION = 0.15
CLEAR_ERRORS = 2


class Grading:
    def __init__(self, history: ProgramHistory, courses: Ints) -> None:
        marks, self.courses = history.rows[history.rows.first_mark], courses
        above = marks.grade - marks.groupby(["course", "order"]).grade.transform("mean")
        self.marks = marks.assign(ability=_mean_of_others(above, marks.student), above=above)

    def unbought(self, following: Floats) -> Floats:
        """Takes away the part of each course's following that its lenient marks account for."""
        marks = (self.marks.grade - self.marks.ability).groupby(self.marks.course)
        level = marks.mean()[marks.size() >= FEWEST_PAIRS].reindex(self.courses)
        known = level.notna().to_numpy() & (following > 0.001)
        if known.sum() < 5 or not level[known].std() > 0:
            return following
        lenience = (level - level.median()).fillna(0).to_numpy()
        line = linregress(lenience[known], np.log(following[known]))
        slope = line.slope if line.slope > CLEAR_ERRORS * line.stderr else 0
        return np.asarray(following * np.exp(-slope * np.maximum(lenience, 0)))

    def relations(self, sources: Ints) -> Floats:
        """By source and elective: the correlation of their marks after general ability, or 0."""
        marks = self.marks
        student, students = pd.factorize(marks.student)
        ability = marks.ability - marks.ability.groupby(marks.course).transform("mean")
        slope = (ability * marks.above).sum() / max((ability**2).sum(), 1e-9)
        own = (marks.above - slope * ability).to_numpy()

        def summed(left: Floats | None, right: Floats | None) -> Floats:
            one = by_course(student, marks.course, len(students), sources, left)
            other = by_course(student, marks.course, len(students), self.courses, right)
            return np.asarray((one.T @ other).toarray())

        both, squares = summed(None, None), summed(own**2, None) * summed(None, own**2)
        relation = summed(own, own) / np.sqrt(np.maximum(squares, 1e-12))
        clear = (both >= FEWEST_PAIRS) & (relation * np.sqrt(both) > 2.5)
        clear &= (relation >= WEAKEST_RELATION) & (sources[:, None] != self.courses)
        return np.where(clear, relation, 0)


def _mean_of_others(values: pd.Series, groups: pd.Series) -> pd.Series:
    grouped = values.groupby(groups)
    return (grouped.transform("sum") - values) / grouped.transform("size")
