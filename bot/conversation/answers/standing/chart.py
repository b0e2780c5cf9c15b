"""A student's rank, term by term."""

import math
from collections.abc import Sequence

from matplotlib.patheffects import withStroke

from bot.charts import style
from bot.charts.sheet import LEFT, RIGHT, linear, new_sheet
from bot.conversation.text.translation import _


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
