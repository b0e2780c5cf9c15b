"""Correlations between a course and others, raw and with general ability allowed for."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from engine.arrays import Floats, Ints, totals
from engine.associations.ability import Ability
from engine.associations.marks import Marks, Pairs

FEWEST_TO_ADJUST = 8  # students
FEWEST_OTHER_MARKS = 2  # on average; with fewer, ability cannot be told from the pair itself
TINY = 1e-9


@dataclass(frozen=True)
class Adjusted:
    """Per other course; NaN where there is too little data."""

    students: Ints
    correlation: Floats
    error: Floats  # its standard error, were it zero
    p_value: Floats  # one-sided: is it above zero?


class _Averages:
    """Means and covariances of per-pair values, for every other course at once."""

    def __init__(self, marks: Marks, pairs: Pairs) -> None:
        self._course = pairs.course
        self.students = np.bincount(pairs.course, minlength=len(marks.takers))
        self._divisor = np.maximum(self.students, 1)

    def mean(self, values: Floats) -> Floats:
        return totals(self._course, values, len(self.students)) / self._divisor

    def centred(self, values: Floats) -> Floats:
        return values - self.mean(values)[self._course]


def pearson(marks: Marks, pairs: Pairs) -> Floats:
    over = _Averages(marks, pairs)
    x = over.centred(marks.grade[pairs.other])
    y = over.centred(marks.grade[pairs.takers][pairs.taker])
    return _correlation(over.mean(x * y), over.mean(x * x), over.mean(y * y))


def adjusted(marks: Marks, ability: Ability, pairs: Pairs) -> Adjusted:
    """The partial correlation given true ability, not given its noisy estimate.

    The estimate's own variance enters each moment, as in an errors-in-variables regression.
    """
    over = _Averages(marks, pairs)
    x = over.centred(ability.score[pairs.other])
    y = over.centred(ability.score[pairs.takers][pairs.taker])
    able = over.centred(ability.mean[pairs.other])
    doubt = over.mean(ability.doubt[pairs.other])
    variance = over.mean(able * able) + doubt + TINY
    x_slope, y_slope = over.mean(x * able) / variance, over.mean(y * able) / variance
    x -= x_slope[pairs.course] * able
    y -= y_slope[pairs.course] * able
    product = x * y
    xy, xx, yy = over.mean(product), over.mean(x * x), over.mean(y * y)
    correlation = _correlation(
        xy + x_slope * y_slope * doubt, xx + x_slope**2 * doubt, yy + y_slope**2 * doubt
    )
    other_marks = over.mean(marks.record_length[pairs.other]) - 2
    correlation[(over.students < FEWEST_TO_ADJUST) | (other_marks < FEWEST_OTHER_MARKS)] = np.nan

    # One student who collapses in both courses can make a perfect correlation, but is weak
    # evidence: the error grows with how much heavier the tails are than a bell curve's.
    heavy_tails = np.maximum(over.mean(product * product) / (xx * yy + 2 * xy**2 + TINY), 1)
    error = np.sqrt(heavy_tails / np.maximum(over.students - 2, 1))
    return Adjusted(over.students, correlation, error, special.ndtr(-correlation / error))


def pairwise(marks: Marks, values: Floats, courses: Ints) -> tuple[Floats, Floats]:
    """Pearson between `courses` over whoever took both, in any order; and how many did."""
    table = np.zeros((marks.student.max() + 1, len(courses)))
    taken = np.zeros_like(table)
    for column, course in enumerate(courses):
        rows = marks.rows(course)
        table[marks.student[rows], column] = values[rows] - values[rows].mean()
        taken[marks.student[rows], column] = 1
    both = taken.T @ taken
    divisor = np.maximum(both, 1)
    mean = table.T @ taken / divisor
    variance = (table**2).T @ taken / divisor - mean**2
    return _correlation(table.T @ table / divisor - mean * mean.T, variance, variance.T), both


def _correlation(xy: Floats, xx: Floats, yy: Floats) -> Floats:
    scale = np.sqrt(np.where((xx > TINY) & (yy > TINY), xx * yy, np.nan))
    return np.clip(xy / scale, -1, 1)
