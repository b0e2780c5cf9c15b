"""A student's forecasts, each with its likely range."""

import math
from collections.abc import Sequence

from matplotlib.ticker import MaxNLocator

from bot.charts import style
from bot.charts.sheet import LEFT, RIGHT, Place, Sheet, linear, new_sheet
from bot.conversation.text.translation import _

MOST_COURSES = 20
Range = tuple[str, float, float, float]  # label, low, grade, high


def forecast_ranges(
    rows: Sequence[Range], bounds: tuple[float, float], pass_mark: float, font: str = ""
) -> bytes:
    """`bounds` is the worst and the best grade, so better is to the right on any scale."""
    worst, best = bounds
    span = abs(best - worst)
    # Most of a scale is far below any forecast; leave that part out.
    values = [pass_mark, *(value for row in rows for value in row[1:])]
    unused = max(min(abs(value - worst) for value in values) - span / 10, 0)
    start = worst + math.copysign(unused, best - worst)
    place = linear(start, best, LEFT + 8, RIGHT - 8)
    with new_sheet(font) as sheet:
        sheet.heading(
            _("Forecast grades"), _("The dot is the forecast. The bar is the likely range.")
        )
        for row in rows[:MOST_COURSES]:
            _range(sheet, row, place, pass_mark, decimals=0 if span > 20 else 1)
        marks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*sorted((start, best)))
        low, high = sorted((start, best))
        sheet.ticks({place(m): f"{m:g}" for m in marks if low - 1e-9 <= m <= high + 1e-9})
        label = _("Pass mark: {mark}", mark=f"{pass_mark:g}")
        sheet.key(label, style.ORANGE, linestyle="", marker="|", markersize=14, markeredgewidth=2)
        if len(rows) > MOST_COURSES:
            sheet.paragraph(
                _("Showing {shown} of {total} courses.", shown=MOST_COURSES, total=len(rows))
            )
        return sheet.png()


def _range(sheet: Sheet, row: Range, place: Place, pass_mark: float, decimals: int) -> None:
    label, low, grade, high = row
    low, high = sorted((low, high))
    figures = f"{grade:.{decimals}f}  ({low:.{decimals}f}–{high:.{decimals}f})"
    sheet.text(LEFT, sheet.y + 8, label, 14, room=RIGHT - LEFT - sheet.width(figures, 13) - 10)
    sheet.text(RIGHT, sheet.y + 8, figures, 13, style.BLUE, "right")
    middle, passing = sheet.y + 29, place(pass_mark)
    sheet.box(LEFT + 8, middle - 7, passing, middle + 7, style.PALE_ORANGE)
    sheet.box(passing, middle - 7, RIGHT - 8, middle + 7, style.BAND)
    sheet.box(place(low), middle - 7, place(high), middle + 7, style.PALE_BLUE)
    sheet.line([passing] * 2, [middle - 9, middle + 9], style.ORANGE, linewidth=2)
    sheet.dot(place(grade), middle, style.BLUE, 12)
    sheet.y += 48
