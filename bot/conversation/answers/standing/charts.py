"""A student's own charts."""

import math
from collections.abc import Sequence

from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from bot.charts import style
from bot.charts.sheet import LEFT, RIGHT, Place, Sheet, linear, new_sheet
from bot.conversation.text.translation import _

MOST_COURSES = 20
Range = tuple[str, float, float, float]  # label, low, grade, high


def rank_trend(terms: Sequence[str], percentiles: Sequence[float | None], font: str = "") -> bytes:
    """A term without a rank leaves a gap in the line."""
    with new_sheet(font) as sheet:
        sheet.heading(_("Percentile rank by term"), _("Higher is better. 50 is the middle."))
        height = linear(0, 100, sheet.y + 216, sheet.y + 16)
        for level in range(0, 101, 25):
            colour = style.MUTED if level == 50 else style.RULE
            sheet.line([LEFT + 26, RIGHT], [height(level)] * 2, colour, linewidth=0.6)
            sheet.text(LEFT + 21, height(level), str(level), 12, style.MUTED, "right")
        across = linear(0, len(terms) - 1, LEFT + 54, RIGHT - 28)
        xs = [across(index) for index in range(len(terms))]
        ys = [math.nan if rank is None else height(rank) for rank in percentiles]
        sheet.line(xs, ys, style.BLUE, linewidth=2.5, marker="o", markersize=7)
        for index in _spaced(xs, 22):
            if (rank := percentiles[index]) is not None:
                label = sheet.text(xs[index], ys[index] - 14, f"{rank:.0f}", align="center")
                label.set_path_effects([withStroke(linewidth=4, foreground="white")])
        widest = min(max((sheet.width(term, 12) for term in terms), default=0), 80)
        for index in _spaced(xs, widest + 8):
            sheet.line([xs[index]] * 2, [height(0), height(0) + 4], style.MUTED)
            sheet.text(xs[index], height(0) + 14, terms[index], 12, style.MUTED, "center", 80)
        sheet.y = height(0) + 20
        return sheet.png()


def _spaced(xs: Sequence[float], room: float) -> range:
    """The points that have room for a label, always with the latest."""
    step = math.ceil(room / (xs[1] - xs[0])) if len(xs) > 1 else 1
    return range(len(xs) - 1, -1, -step)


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
