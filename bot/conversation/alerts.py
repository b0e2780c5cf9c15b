"""/alerts: open alerts and their follow-up. `/alerts 12 contacted` acts on one."""

import time
from collections import Counter
from dataclasses import replace

from bot import advising
from bot.access.staff import Case, Staff, State
from bot.conversation import notifications
from bot.conversation.at_risk import is_called, risk_entry
from bot.conversation.paging import page_of
from bot.conversation.phrases import button, lines, person, risk
from bot.conversation.reasons import general_reasons
from bot.conversation.request import Request
from bot.conversation.turn import Turn, denied
from bot.conversation.wording import N_, _, ngettext
from bot.reply import Button, Reply

PAGE_SIZE = 4  # so that a phone shows their buttons without scrolling
NOTE_SECONDS = 30 * 60  # a message that comes later than this is a question again, not the note
CALLING_OFF = ("cancel", "never mind", "nevermind", "取消", "算了")
LEFT = ("dropped", "withdrawn")
STATES: dict[State, str] = {
    "new": N_("new"),
    "contacted": N_("contacted"),
    "referred": N_("referred to the advisor"),
    "dismissed": N_("dismissed"),
    "resolved": N_("resolved"),
}
ACTIONS: dict[State, str] = {
    "contacted": N_("I contacted them"),
    "referred": N_("Refer to advisor"),
    "resolved": N_("Resolved"),
    "dismissed": N_("Dismiss"),
    "new": N_("Reopen"),
}
ORDER = {"teacher": ("new", "contacted", "referred"), "advisor": ("referred", "new", "contacted")}


async def alerts(turn: Turn) -> Reply:
    first, *rest = turn.request.words.split(maxsplit=2) or [""]
    if first.isdecimal():
        found = (await _cases(turn)).get(int(first))
        return await _act(turn, *found, *rest) if found else denied()
    return await notifications.settings(turn) if first else await _open_alerts(turn)


def case_entry(turn: Turn, case: Case) -> str:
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
            holder = "advisor" if case.alert.state == "referred" else "teacher"
            if case.alert.id not in found or view.role == holder:
                found[case.alert.id] = view, case
    return found


async def _open_alerts(turn: Turn) -> Reply:
    every = list((await _cases(turn)).values())
    if asked := turn.request.option("id"):
        every = [each for each in every if is_called(asked, each[1].name, each[1].alert.student_id)]
    found = [(view, case) for view, case in every if case.alert.is_open]
    if asked and every and len(found) <= 1:
        return await _act(turn, *max(found or every, key=lambda each: each[1].alert.id))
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


async def _act(turn: Turn, view: Staff, case: Case, action: str = "", note: str = "") -> Reply:
    action, alert = action.lower(), case.alert
    await view.looked_at([alert.student_id])
    if action == "note" and not note:
        until = time.time() + NOTE_SECONDS
        await turn.chat.remember(replace(turn.chat.state, noting=str(alert.id), noting_until=until))
        text = _("Type your note about {student}.", student=person(case.name, alert.student_id))
        shared = (
            _("Their advisor and this course's teachers can read it too.")
            if view.role == "teacher"
            else None
        )
        return Reply(lines(text, shared), buttons=(button(_("Cancel"), f"/alerts {alert.id}"),))
    if action == "note" and note.lower().strip(".。!！") not in CALLING_OFF:
        await view.add_note(case, note)
        return await _card(turn, view, case, _("Note saved."))
    state = next((state for state in _moves(view, case) if state == action), None)
    if state is None:
        return await _card(turn, view, case)
    if not await view.move(case, state):
        return await _card(turn, view, case, _("I have no advisor on record for this student."))
    moved = replace(case, alert=replace(alert, follow_up=state))
    done = _("Referred. I'll tell their advisor, and tell you when it is closed.")
    card = await _card(turn, view, moved, done if state == "referred" else _("Saved."))
    return replace(card, in_place=True)


def _moves(view: Staff, case: Case) -> list[State]:
    """Once referred, an alert is the advisor's to close."""
    if not case.alert.is_open:
        return [] if case.alert.ending else ["new"]
    if case.alert.state == "referred":
        return ["resolved"] if view.role == "advisor" else []
    ruled_out = ("new", case.alert.state, "referred" if view.role == "advisor" else None)
    return [state for state in ACTIONS if state not in ruled_out]


async def _card(turn: Turn, view: Staff, case: Case, news: str | None = None) -> Reply:
    alert = case.alert
    reasons = general_reasons(case.forecast)
    text = lines(
        news,
        _(
            "{student}, {course}: risk {risk}",
            student=person(case.name, alert.student_id),
            course=turn.terms.course(alert.course_id),
            risk=risk(alert.fail_risk),
        ),
        reasons and _("Why: {reasons}", reasons=reasons),
        _("Status: {state}", state=_(STATES[alert.state])),
        _("The student is no longer enrolled.") if alert.ending in LEFT else None,
        *(f"✎ {note.author}, {note.day}: {note.text}" for note in (await view.notes(case))[-3:]),
    )
    buttons = [button(_(ACTIONS[s]), f"/alerts {alert.id} {s}") for s in _moves(view, case)]
    buttons.append(button(_("Add a note"), f"/alerts {alert.id} note"))
    if view.role == "advisor":
        buttons.append(button(_("Full picture"), Request("student").with_(id=alert.student_id)))
    return Reply(text, buttons=(*buttons, button(_("All alerts"), "/alerts")))
