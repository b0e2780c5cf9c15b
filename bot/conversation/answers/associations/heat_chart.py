"""The correlations between a programme's courses, by group."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray

from bot.charts import style
from bot.charts.sheet import LEFT, RIGHT, Sheet, linear, new_sheet
from bot.conversation.text.translation import _
from engine.associations.results import Associations, CourseGroup
from engine.small_groups import MIN_GROUP

MOST_COURSES = 64
MOST_GROUPS = 16
GRID = LEFT + 172  # titles stand to the left of this
HIDDEN = "#b9bec6"


def heat_map(associations: Associations, titles: Mapping[str, str], font: str = "") -> bytes:
    """Rows are tall enough to carry a title; the columns repeat them, numbered by group."""
    groups = _groups(associations)
    courses = [course for group in groups for course in group.courses]
    with new_sheet(font) as sheet:
        sheet.heading(
            _("Which grades go together"),
            _("Columns are the same courses as the rows, in the same numbered groups."),
        )
        if courses:
            _grid(sheet, groups, _cells(associations, courses), titles)
            _scale(sheet)
        label = _("Fewer than {count} students took both", count=MIN_GROUP)
        sheet.key(label, HIDDEN, linewidth=10, solid_capstyle="butt")
        sheet.paragraph(
            _("Raw correlation includes general ability, so a dark cell is not yet a link.")
        )
        if len(courses) < len(associations.courses):
            sheet.paragraph(
                _(
                    "Showing the {shown} most typical of {total} courses.",
                    shown=len(courses),
                    total=len(associations.courses),
                )
            )
        return sheet.png()


def _groups(associations: Associations) -> list[CourseGroup]:
    """Every group, cut to its most typical courses if all would not fit."""
    known = set(associations.courses)
    members = [
        (group.name, [course for course in group.courses if course in known])
        for group in associations.groups[:MOST_GROUPS]
    ]
    grouped = {course for group in associations.groups for course in group.courses}
    members.append((_("Other courses"), [c for c in associations.courses if c not in grouped]))
    most = MOST_COURSES
    while sum(len(courses[:most]) for _name, courses in members) > MOST_COURSES:
        most -= 1
    return [CourseGroup(name, tuple(courses[:most])) for name, courses in members if courses]


def _cells(associations: Associations, courses: Sequence[str]) -> NDArray[np.float64]:
    """NaN where too few students took both."""
    index = {course: place for place, course in enumerate(associations.courses)}
    order = [index[course] for course in courses]
    return np.array(associations.correlations, dtype=float)[np.ix_(order, order)]


def _grid(
    sheet: Sheet,
    groups: Sequence[CourseGroup],
    cells: NDArray[np.float64],
    titles: Mapping[str, str],
) -> None:
    row = min(max(600 / len(cells), 12), 20)
    column = linear(0, len(cells), GRID, RIGHT)
    spans = list(pairwise(accumulate((len(group.courses) for group in groups), initial=0)))
    _numbers(sheet, [(column(start), column(end)) for start, end in spans])
    for number, (group, (start, end)) in enumerate(zip(groups, spans, strict=True), 1):
        sheet.text(LEFT, sheet.y + 14, f"{number}  {group.name}", 13, style.BLUE, room=RIGHT - LEFT)
        top = sheet.y + 23
        sheet.y = bottom = top + row * (end - start)
        for place, course in enumerate(group.courses):
            middle, size = top + row * (place + 0.5), min(row - 1.5, 12)
            sheet.text(LEFT, middle, titles.get(course, course), size, room=GRID - LEFT - 4)
        _paint(sheet, cells[start:end], (GRID, RIGHT, bottom, top))
        for edge, _end in spans[1:]:
            sheet.line([column(edge)] * 2, [top, bottom], "white")
        left, right = column(start), column(end)
        sheet.line([left, right, right, left, left], [top, top, bottom, bottom, top], style.INK)
    sheet.y += 4
    _numbers(sheet, [(column(start), column(end)) for start, end in spans])


def _numbers(sheet: Sheet, spans: Sequence[tuple[float, float]]) -> None:
    for number, (left, right) in enumerate(spans, 1):
        sheet.line([left + 1, right - 1], [sheet.y + 15] * 2, style.BLUE, solid_capstyle="butt")
        if right - left >= sheet.width(str(number), 11):
            sheet.text((left + right) / 2, sheet.y + 7, str(number), 11, style.BLUE, "center")
    sheet.y += 16


def _paint(
    sheet: Sheet, cells: NDArray[np.float64], extent: tuple[float, float, float, float]
) -> None:
    colours = colormaps["RdBu"].with_extremes(bad=HIDDEN)
    left, right, bottom, top = extent
    xs = np.linspace(left, right, cells.shape[1] + 1)
    ys = np.linspace(top, bottom, cells.shape[0] + 1)
    sheet.axes.pcolormesh(xs, ys, cells, cmap=colours, vmin=-1, vmax=1)


def _scale(sheet: Sheet) -> None:
    place = linear(-1, 1, GRID, RIGHT)
    top = sheet.y + 12
    sheet.y = top + 10
    sheet.text(LEFT, top + 5, _("Raw correlation"), 12, style.MUTED, room=GRID - LEFT - 4)
    _paint(sheet, np.linspace(-1, 1, 41)[np.newaxis], (GRID, RIGHT, sheet.y, top))
    sheet.ticks({place(value): f"{value:g}" for value in (-1, -0.5, 0, 0.5, 1)})
