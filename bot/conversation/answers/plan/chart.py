"""A plan as a picture: a row of courses for each term."""

from collections.abc import Mapping

from bot.charts.sheet import LEFT, RIGHT, Sheet, new_sheet
from bot.charts.style import BAND, MUTED, PALE_BLUE, PALE_ORANGE, RULE
from bot.conversation.text.formatting import number
from bot.conversation.text.translation import _
from engine.graduation.route import Reason, Route

COLUMNS, GAP, HEIGHT = 2, 4, 24
COLOURS: dict[Reason, str] = {
    "required": PALE_BLUE,
    "registered": PALE_BLUE,
    "choice": BAND,
    "retake": PALE_ORANGE,
}


def plan_chart(
    program: str, route: Route, titles: Mapping[str, str], has_credits: bool, font: str = ""
) -> bytes:
    with new_sheet(font) as sheet:
        sheet.heading(_("Graduation at the end of {term}", term=route.last_term or ""), program)
        terms = route.kinds()
        for slot, term in zip(route.slots, terms, strict=True):
            sheet.line([LEFT, RIGHT], [sheet.y, sheet.y], RULE)
            sheet.text(LEFT, sheet.y + 14, slot.term.label, 14, room=240)
            credits = number(sum(map(route.situation.credits, term)))
            load = _("{credits} cr.", credits=credits) if has_credits else ""
            sheet.text(RIGHT, sheet.y + 14, load if term else _("no courses"), 12, MUTED, "right")
            sheet.y += 28
            _courses(sheet, [(titles.get(c, c), COLOURS[kind]) for c, kind in term.items()])
        used = {COLOURS[kind] for term in terms for kind in term.values()}
        key = {
            PALE_BLUE: _("required or registered"),
            BAND: _("elective"),
            PALE_ORANGE: _("retake"),
        }
        for colour in filter(used.__contains__, key):
            sheet.box(LEFT, sheet.y + 3, LEFT + 22, sheet.y + 15, colour)
            sheet.text(LEFT + 30, sheet.y + 9, key[colour], 12, MUTED)
            sheet.y += 18
        return sheet.png()


def _courses(sheet: Sheet, courses: list[tuple[str, str]]) -> None:
    width = (RIGHT - LEFT + GAP) / COLUMNS
    for start in range(0, len(courses), COLUMNS):
        for column, (title, colour) in enumerate(courses[start : start + COLUMNS]):
            left = LEFT + column * width
            sheet.box(left, sheet.y, left + width - GAP, sheet.y + HEIGHT, colour)
            sheet.text(left + 6, sheet.y + HEIGHT / 2, title, 12, room=width - GAP - 12)
        sheet.y += HEIGHT + GAP
    sheet.y += 2 * GAP
