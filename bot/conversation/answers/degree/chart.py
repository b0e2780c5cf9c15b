"""A bar for each requirement: what is passed, under way and missing."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.charts import style
from bot.charts.sheet import LEFT, RIGHT, linear, new_sheet
from bot.conversation.text.translation import _

MOST_BARS = 30


class Bar(NamedTuple):
    name: str
    details: str
    depth: int
    passed: float  # shares of what is needed
    under_way: float


def degree_progress(title: str, summary: str, bars: Sequence[Bar], font: str = "") -> bytes:
    with new_sheet(font) as sheet:
        sheet.heading(title, summary)
        for bar in bars[:MOST_BARS]:
            left, top = LEFT + 14 * min(bar.depth, 3), sheet.y
            room = min(sheet.width(bar.details, 12), 220) + 1
            sheet.text(left, top + 8, bar.name, room=RIGHT - left - room - 8)
            sheet.text(RIGHT, top + 8, bar.details, 12, style.MUTED, "right", room)
            across = linear(0, 1, left, RIGHT)
            ends = (
                (1, style.RULE),
                (bar.passed + bar.under_way, style.PALE_BLUE),
                (bar.passed, style.BLUE),
            )
            for share, colour in ends:
                sheet.box(left, top + 19, across(share), top + 29, colour)
            sheet.y += 40
        if len(bars) > MOST_BARS:
            sheet.paragraph(_("{count} more", count=len(bars) - MOST_BARS))
        keys = (
            (_("Passed"), style.BLUE),
            (_("Under way"), style.PALE_BLUE),
            (_("Missing"), style.RULE),
        )
        for label, colour in keys:
            sheet.key(label, colour, linewidth=9, solid_capstyle="butt")
        return sheet.png()
