"""/student: one advisee's standing, forecasts and suggested electives."""

from bot.access.advisor import Advisor
from bot.access.student import StudentFile
from bot.conversation.forecasts import forecast_line, thin_note, this_term
from bot.conversation.paging import page_of
from bot.conversation.phrases import button, lines, person
from bot.conversation.plans import coming_term, problem_in_words
from bot.conversation.reasons import detailed_reasons
from bot.conversation.request import Request
from bot.conversation.standing import standing_lines
from bot.conversation.turn import Turn, denied
from bot.conversation.wording import _
from bot.reply import Reply
from engine.rank.planning import advise
from engine.rank.results import PlanRequest

PAGE_SIZE = 8


async def advisee(turn: Turn, advisor: Advisor) -> Reply:
    names = await advisor.names()
    asked = turn.request.option("id") or turn.request.words
    matches = _matching(asked, names)
    if not matches:
        return denied() if asked else Reply(_("I have no advisees on record for you."), "no_data")
    if len(matches) > 1 or not asked:
        page = page_of(matches, turn.request, PAGE_SIZE)
        choices = [button(person(names[i], i), Request("student").with_(id=i)) for i in page.items]
        text = lines(
            _("Which student? Tap one, or send /student and an id or name."), page.position
        )
        return Reply(text, "unclear", (*choices, *page.buttons))
    student = await advisor.advisee(matches[0])
    if student is None:
        return denied()
    text = lines(
        *_standing(turn, student),
        "",
        *await _forecasts(turn, student),
        "",
        await _electives(turn, student),
    )
    buttons = (button(_("Who is at risk?"), "/atrisk"), button(_("All alerts"), "/alerts"))
    return Reply(text, buttons=buttons)


def _matching(asked: str, names: dict[str, str]) -> list[str]:
    """Among advisees only. An id must match whole, so a stranger's id never finds a near one."""
    if asked in names:
        return [asked]
    folded = asked.casefold()
    whole = [id_ for id_, name in names.items() if folded in (id_.casefold(), name.casefold())]
    if asked and (whole or any(character.isdigit() for character in asked)):
        return whole
    return [id_ for id_, name in sorted(names.items()) if folded in name.casefold()]


def _standing(turn: Turn, student: StudentFile) -> list[str]:
    record = student.record
    who = person(record.name, record.student_id)
    where = " · ".join(filter(None, (record.program, record.cohort)))
    if not record.standing:
        return [_("{student} has no finished term yet.", student=who), where]
    latest = record.standing[-1]
    values = {"student": who, "term": latest.term}
    if latest.percentile is None:
        headline = _("{student} after {term}, with no rank.", **values)
    else:
        headline = _("{student} is at PR {pr} after {term}.", pr=round(latest.percentile), **values)
    return [headline, where, *standing_lines(turn, record)]


async def _forecasts(turn: Turn, student: StudentFile) -> list[str | None]:
    found = await student.forecasts()
    if found is None:
        return [_("This student has switched forecasts off.")]
    if not (found := this_term(turn, found)):
        return [_("No forecasts for current courses.")]
    entries = [_("Forecasts for {term}:", term=found[0].term)]
    for each in found:
        entries.append(forecast_line(turn, each))
        if each.fail_risk >= turn.threshold:
            reasons = await detailed_reasons(turn, student.record, each)
            entries += [f"   {reason}" for reason in reasons[:2]]
    return [*entries, thin_note(found)]


async def _electives(turn: Turn, student: StudentFile) -> str | None:
    if not (planning := await student.planning()):
        return None
    advice = advise(*planning, PlanRequest())
    if not advice.bundles:
        return problem_in_words(turn, advice.problem) if advice.problem else None
    courses = turn.terms.titles(advice.bundles[0].courses)
    values = {"term": coming_term(turn), "courses": courses}
    if advice.basis == "fit":
        return _("Electives that fit in {term}: {courses}", **values)
    return _("Electives likely to help in {term}: {courses}", **values)
