"""A student's risk of having to sit a course again, from their forecasts. Pure Python."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

from engine.forecast.results import Forecast
from engine.forecast.unenrolled import CourseOutlook, StudentForm, outlook
from engine.graduation.situation import Situation
from engine.scale import Scale

NORMAL = NormalDist()
RANGE_SPREADS = 2 * NORMAL.inv_cdf(0.9)
NARROW_FAIL = 0.05  # of the scale: how far below the pass mark a typical fail lies


class Peril(NamedTuple):
    first: float
    again: float  # once it has been failed
    shared: float = 0.0  # the part of the mark's variance that all their courses have in common


@dataclass(frozen=True)
class Prospects:
    enrolled: Mapping[str, Forecast]
    form: StudentForm
    outlooks: Mapping[str, CourseOutlook]
    scale: Scale

    def peril(self, course: str, least_mark: float | None = None) -> Peril | None:
        """A pass below `least_mark` must be sat again too. None if nothing is known."""
        known, form, scale = self.outlooks.get(course), self.form, self.scale
        first = self.enrolled.get(course) or (known and outlook(known, form, scale))
        if not first:
            return None
        if known is None:
            return Peril(_short(first, least_mark), _short(first, least_mark))
        failed = {**form.marks, course: scale.pass_mark - NARROW_FAIL * scale.span}
        again = outlook(known, replace(form, marks=failed), scale)
        shared = form.variance / ((form.variance + known.variance) or 1)
        return Peril(_short(first, least_mark), _short(again, least_mark), shared)


def _short(forecast: Forecast, least_mark: float | None) -> float:
    spread = (forecast.high - forecast.low) / RANGE_SPREADS
    if least_mark is None or not spread:
        return forecast.fail_risk
    return max(forecast.fail_risk, NORMAL.cdf((least_mark - forecast.grade) / spread))


def least_marks(situation: Situation, courses: tuple[str, ...]) -> dict[str, float]:
    """What a requirement, or another of these courses, asks of each beyond a pass."""
    asked = [
        (course, rule.min_grade)
        for layout in situation.layouts
        for rule in layout.degree.rules
        for course in courses
        if rule.min_grade is not None and rule.lists(course) and course not in rule.counted
    ]
    for course in courses:
        needs = situation.prospectus.courses[course].needs
        parts = needs.walk() if needs else ()
        asked += [(part.course, part.mark) for part in parts if part.mark is not None]
    return dict(sorted(asked))
