"""A teacher's or an advisor's chart of their students."""

from collections import Counter
from collections.abc import Sequence

from bot.charts import style
from bot.charts.sheet import LEFT, RIGHT, Sheet, linear, new_sheet
from bot.conversation.text.formatting import risk as risk_in_words
from bot.conversation.text.translation import _

MOST_NAMES = 15
NAME_ROOM = 150
BINS = 20


def class_risks(
    title: str, rows: Sequence[tuple[str, float]], threshold: float, font: str = ""
) -> bytes:
    """The students at most risk by name and, where they are not all, the whole class's spread."""
    ranked = sorted(rows, key=lambda row: -row[1])
    with new_sheet(font) as sheet:
        sheet.heading(title, _("Chance of failing, highest first."))
        _names(sheet, ranked[:MOST_NAMES], threshold)
        if len(rows) > MOST_NAMES:
            sheet.paragraph(_("Showing {shown} of {total}.", shown=MOST_NAMES, total=len(rows)))
            sheet.y += 12
            sheet.paragraph(_("Number of students at each level of risk"), 14, style.INK)
            _spread(sheet, [risk for _label, risk in rows], threshold)
        label = _("Risk of {risk} or more", risk=f"{threshold:.0%}")
        sheet.key(label, style.ORANGE, linewidth=10, solid_capstyle="butt")
        return sheet.png()


def _names(sheet: Sheet, rows: Sequence[tuple[str, float]], threshold: float) -> None:
    place = linear(0, 1, LEFT + NAME_ROOM + 46, RIGHT)
    top = sheet.y
    for label, risk in rows:
        middle = sheet.y + 11
        sheet.text(LEFT, middle, label, room=NAME_ROOM)
        sheet.text(place(0) - 6, middle, risk_in_words(risk, threshold), align="right")
        sheet.box(place(0), middle - 7, place(1), middle + 7, style.BAND)
        colour = style.ORANGE if risk >= threshold else style.PALE_BLUE
        sheet.box(place(0), middle - 7, place(risk), middle + 7, colour)
        sheet.y += 22
    sheet.line([place(threshold)] * 2, [top, sheet.y], style.INK, linestyle=":")
    sheet.y += 6


def _spread(sheet: Sheet, risks: Sequence[float], threshold: float) -> None:
    def bin_of(risk: float) -> int:
        return min(int(risk * BINS + 1e-9), BINS - 1)

    counts = Counter(map(bin_of, risks))
    flagged = Counter(bin_of(risk) for risk in risks if risk >= threshold)
    place = linear(0, BINS, LEFT + 8, RIGHT - 10)
    height = linear(0, max(counts.values()), sheet.y + 100, sheet.y + 20)
    for index, count in counts.items():
        left, right = place(index) + 1, place(index + 1) - 1
        sheet.box(left, height(count), right, height(0), style.PALE_BLUE)
        sheet.box(left, height(flagged[index]), right, height(0), style.ORANGE)
        sheet.text((left + right) / 2, height(count) - 8, str(count), 11, style.MUTED, "center")
    sheet.line([place(threshold * BINS)] * 2, [sheet.y + 10, height(0)], style.INK, linestyle=":")
    sheet.y = height(0)
    sheet.ticks({place(BINS * step / 5): f"{step / 5:.0%}" for step in range(6)})
