"""The one message that tells a teacher or an advisor all that has happened to their alerts."""

from collections import defaultdict
from collections.abc import Sequence

from bot.access.advisor import Advisor
from bot.access.staff import Case, Staff
from bot.access.teacher import Teacher
from bot.conversation.alerts import case_buttons, case_entry
from bot.conversation.at_risk import student_entry
from bot.conversation.phrases import button, lines, person, risk
from bot.conversation.turn import Turn
from bot.conversation.wording import N_, _, ngettext
from bot.reply import Reply

NAMED = 20
CASE_BUTTONS = 6
OUTCOMES = {"passed": N_("passed"), "failed": N_("failed"), "withdrawn": N_("withdrew")}


async def digest(turn: Turn, view: Staff, events: Sequence[tuple[str, int]]) -> Reply | None:
    """None where nothing is left to tell: the alerts have ended or are out of reach now."""
    happened = defaultdict(set)
    for event, alert_id in events:
        happened[event].add(alert_id)
    cases = await view.cases()

    def those(*kinds: str, still_open: bool) -> list[Case]:
        ids = {id_ for kind in kinds for id_ in happened[kind]}
        return [c for c in cases if c.alert.id in ids and c.alert.is_open == still_open]

    urgent = those("raised", "risen", "referred", still_open=True)
    graded, closed = those("graded", still_open=False), those("closed", still_open=False)
    several = {case.alert.student_id for case in those("several", still_open=True)}
    first = len(urgent) == sum(case.alert.is_open for case in cases)
    parts = [
        _urgent(turn, view, urgent, risen=not happened["raised"], first=first),
        await _beyond_the_cap(turn, view, cases) if urgent and isinstance(view, Teacher) else None,
        await _in_several_courses(turn, view, several) if isinstance(view, Advisor) else None,
        _closed(turn, closed),
        _results(turn, view, graded) if isinstance(view, Teacher) else None,
    ]
    if not any(parts):
        return None
    await view.looked_at({case.alert.student_id for case in urgent + graded + closed} | several)
    buttons = (
        *case_buttons(turn, urgent[:CASE_BUTTONS]),
        button(_("All alerts"), "/alerts"),
        button(_("Notifications"), "/alerts settings"),
    )
    return Reply("\n\n".join(filter(None, parts)), buttons=buttons, command="alerts")


def _section(headline: str, entries: list[str]) -> str | None:
    left = len(entries) - NAMED
    more = _("…and {count} more.", count=left) if left > 0 else None
    return lines(headline, *entries[:NAMED], more) if entries else None


def _urgent(turn: Turn, view: Staff, cases: list[Case], risen: bool, first: bool) -> str | None:
    count = len({case.alert.student_id for case in cases})
    if isinstance(view, Advisor):
        headline = ngettext(
            "A teacher has referred {n} advisee to you.",
            "Teachers have referred {n} advisees to you.",
            count,
        )
    elif risen:
        headline = ngettext(
            "The risk has clearly risen for {n} of your students.",
            "The risk has clearly risen for {n} of your students.",
            count,
        )
    elif not first:
        headline = ngettext(
            "There is a new alert on {n} of your students.",
            "There are new alerts on {n} of your students.",
            count,
        )
    else:
        headline = ngettext(
            "{n} of your students is at risk of failing in {term}.",
            "{n} of your students are at risk of failing in {term}.",
            count,
            term=turn.reader.catalogue.current_term,
        )
    return _section(headline, [case_entry(turn, case) for case in cases])


async def _beyond_the_cap(turn: Turn, view: Teacher, cases: list[Case]) -> str | None:
    at_risk = {each.student_id for each in await view.enrolled() if each.risk >= turn.threshold}
    others = len(at_risk - {case.alert.student_id for case in cases})
    if not others:
        return None
    return ngettext(
        "{n} more is at risk, less urgently: /atrisk lists everyone.",
        "{n} more are at risk, less urgently: /atrisk lists everyone.",
        others,
    )


async def _in_several_courses(turn: Turn, view: Advisor, student_ids: set[str]) -> str | None:
    courses = defaultdict(list)
    for each in sorted(await view.enrolled(), key=lambda each: -each.risk):
        if each.student_id in student_ids and each.risk >= turn.threshold:
            courses[each.student_id].append(each)
    entries = [student_entry(turn, found) for found in courses.values() if len(found) > 1]
    headline = ngettext(
        "{n} advisee is at risk in several courses.",
        "{n} advisees are at risk in several courses.",
        len(entries),
    )
    return _section(headline, entries)


def _closed(turn: Turn, cases: list[Case]) -> str | None:
    entries = [
        f"• {person(c.name, c.alert.student_id)} · {turn.terms.title(c.alert.course_id)}"
        for c in cases
    ]
    headline = ngettext(
        "An advisor has closed {n} of your alerts.",
        "Advisors have closed {n} of your alerts.",
        len(cases),
    )
    return _section(headline, entries)


def _results(turn: Turn, view: Teacher, cases: list[Case]) -> str | None:
    grades = {(s.student_id, s.course_id, s.term): s.grade for s in view.seats}
    entries = []
    for case in cases:
        alert = case.alert
        outcome = _(OUTCOMES.get(alert.ending or "", N_("no result")))
        grade = grades[alert.student_id, alert.course_id, alert.term]
        entry = _(
            "{student}, {course}: {outcome}; the risk was {risk}",
            student=person(case.name, alert.student_id),
            course=turn.terms.title(alert.course_id),
            outcome=outcome if grade is None else f"{outcome} ({turn.terms.mark(grade)})",
            risk=risk(alert.fail_risk),
        )
        entries.append(f"• {entry}")
    endings = [case.alert.ending for case in cases]
    if not {"passed", "failed"}.intersection(endings):
        ungraded = ngettext(
            "{n} alert has closed without a grade.",
            "{n} alerts have closed without a grade.",
            len(cases),
        )
        return _section(ungraded, entries)
    headline = ngettext(
        "Grades are in, and {n} alert has closed: {passed} passed, {failed} failed.",
        "Grades are in, and {n} alerts have closed: {passed} passed, {failed} failed.",
        len(cases),
        passed=endings.count("passed"),
        failed=endings.count("failed"),
    )
    return _section(headline, entries)
