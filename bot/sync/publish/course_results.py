"""Each course's results, with no small group to be had from them, even by subtraction."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from bot.published.documents import CourseResults, Results
from bot.sync.frames import rows_of
from engine.small_groups import MIN_GROUP


class Tally(NamedTuple):
    students: int
    points: float
    fails: int

    @property
    def shows_fails(self) -> bool:
        return min(self.fails, self.students - self.fails) >= MIN_GROUP

    def results(self, with_fails: bool) -> Results:
        fail_rate = self.fails / self.students if with_fails else None
        return Results(self.students, self.points / self.students, fail_rate)


def course_results(first_marks: pd.DataFrame) -> Iterator[tuple[str, CourseResults]]:
    marks = first_marks.assign(failed=first_marks.outcome == "failed")
    cells = marks.groupby(["course_id", "program"], as_index=False).agg(
        students=("grade", "size"), points=("grade", "sum"), fails=("failed", "sum")
    )
    courses: dict[str, dict[str, Tally]] = defaultdict(dict)
    for course_id, program, *tally in rows_of(cells, *cells.columns):
        courses[course_id][program] = Tally(*tally)
    return ((course_id, _of_course(programs)) for course_id, programs in courses.items())


def _of_course(programs: dict[str, Tally]) -> CourseResults:
    shown = {name: tally for name, tally in programs.items() if tally.students >= MIN_GROUP}
    rest = _total(tally for name, tally in programs.items() if name not in shown)
    # A remainder under the minimum is left out, or it would be the whole less the programmes.
    pooled = [rest] if rest.students >= MIN_GROUP else []
    overall = _total([*shown.values(), *pooled])
    if not overall.students:
        return CourseResults(None, {})

    with_fails = {name for name, tally in shown.items() if tally.shows_fails}
    hidden = _total([*pooled, *(shown[name] for name in shown.keys() - with_fails)])
    if with_fails and hidden.students and not hidden.shows_fails:
        with_fails.remove(min(with_fails, key=lambda name: (shown[name].students, name)))
    return CourseResults(
        overall.results(overall.shows_fails),
        {name: tally.results(name in with_fails) for name, tally in shown.items()},
    )


def _total(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(Tally(0, 0.0, 0), *tallies, strict=True)))
