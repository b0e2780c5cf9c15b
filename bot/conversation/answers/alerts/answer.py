"""/alerts: open alerts and their follow-up. `/alerts 12 contacted` acts on one."""

from collections import Counter

from bot.access.staff import Case, Staff
from bot.conversation import advising
from bot.conversation.answers.alerts import notifications
from bot.conversation.answers.alerts.case_card import STATES, act, result_entry
from bot.conversation.answers.at_risk.answer import risk_entry
from bot.conversation.audience import for_staff
from bot.conversation.command import Command, without_words
from bot.conversation.text.formatting import button, lines, person
from bot.conversation.text.paging import page_of
from bot.conversation.text.translation import N_, _, ngettext
from bot.conversation.turn import Turn, denied
from bot.conversation.understanding.student_names import student_called, students_of
from bot.messages import Button, Reply

PAGE_SIZE = 4  # so that a phone shows their buttons without scrolling
ORDER = {"teacher": ("new", "contacted", "referred"), "advisor": ("referred", "new", "contacted")}


async def alerts(turn: Turn) -> Reply:
    first, *rest = turn.request.words.split(maxsplit=2) or [""]
    if first.isdecimal():
        found = (await _cases(turn)).get(int(first))
        return await act(turn, *found, *rest) if found else denied()
    return await notifications.settings(turn) if first else await _open_alerts(turn)


def case_entry(turn: Turn, case: Case) -> str:
    if result := result_entry(turn, case):
        return f"• {result}"
    student = person(case.name, case.alert.student_id)
    return risk_entry(turn, student, {case.alert.course_id: case.alert.fail_risk}, case.forecast)


def case_buttons(turn: Turn, cases: list[Case]) -> list[Button]:
    """Namesakes go by their ids."""
    bearers = Counter(name for name, _id in {(c.name, c.alert.student_id) for c in cases})
    buttons = []
    for case in cases:
        alert = case.alert
        who = case.name if case.name and bearers[case.name] == 1 else alert.student_id
        buttons.append(
            button(f"{who} · {turn.terms.title(alert.course_id)}", f"/alerts {alert.id}")
        )
    return buttons


async def _cases(turn: Turn) -> dict[int, tuple[Staff, Case]]:
    """Someone with both roles handles their own alerts as the teacher, until they are referred."""
    found: dict[int, tuple[Staff, Case]] = {}
    for view in turn.reader.staff:
        for case in await view.cases():
            holder = "advisor" if _is_the_advisors(case) else "teacher"
            if case.alert.id not in found or view.role == holder:
                found[case.alert.id] = view, case
    return found


def _is_the_advisors(case: Case) -> bool:
    return case.alert.state == "referred" or bool(case.alert.ending and case.alert.referred_to)


async def _open_alerts(turn: Turn) -> Reply:
    every = list((await _cases(turn)).values())
    if asked := turn.request.option("id"):
        id_ = student_called(asked, await students_of(turn.reader), turn.request)
        every = [each for each in every if each[1].alert.student_id == id_]
    found = [(view, case) for view, case in every if case.alert.is_open]
    if asked and every and len(found) <= 1:
        return await act(turn, *max(found or every, key=lambda each: each[1].alert.id))
    found.sort(key=lambda each: ORDER[each[0].role].index(each[1].alert.state))
    page = page_of(found, turn.request, PAGE_SIZE)
    await advising.log_looks([(view, case.alert.student_id) for view, case in page.items])
    always = (
        button(_("Who is at risk?"), "/atrisk"),
        button(_("Notifications"), "/alerts settings"),
    )
    if not found:
        text = _("No open alert is about that student.") if asked else _("You have no open alerts.")
        return Reply(text, buttons=always)
    body, heading = [], None
    for _view, case in page.items:
        if case.alert.state != heading:
            heading = case.alert.state
            body += ["", _("Status: {state}", state=_(STATES[heading]))]
        body.append(case_entry(turn, case))
    headline = ngettext(
        "{n} open alert. Tap it to follow up.", "{n} open alerts. Tap one to follow up.", len(found)
    )
    cases = case_buttons(turn, [case for _view, case in page.items])
    text = lines(headline, *body, "", page.position)
    return Reply(text, buttons=(*cases, *page.buttons, *always))


ALERTS = Command(
    "alerts",
    N_("Alerts and follow-up"),
    for_staff(alerts),
    uses={"": "words id"},
    prose=r"(?:\d+\s+note|answer)\s",
    repeat=without_words,
    dated=lambda request: not request.words,
    first_step_for=("teacher",),
)
