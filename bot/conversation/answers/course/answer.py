"""/course: one course's card."""

from bot.conversation.audience import for_everyone
from bot.conversation.command import Command
from bot.conversation.request import Request
from bot.conversation.text.formatting import button, lines, listed, number, percent, sentences
from bot.conversation.text.prerequisites import described
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Turn
from bot.messages import Button, Reply
from bot.published.documents import Results


async def course(turn: Turn) -> Reply:
    catalogue, terms = turn.reader.catalogue, turn.terms
    course_id = turn.request.ids("course")[0]
    entry = catalogue.courses[course_id]
    prepares = (await turn.reader.prepares_for(course_id))[:3]
    results = await turn.reader.course_results(course_id)
    credits = entry.credits if catalogue.has_credits else None
    text = lines(
        terms.course(course_id),
        None if credits is None else _("Credits: {value}", value=number(credits)),
        *described(terms, entry.needs),
        _("Runs in: {terms}", terms=listed(entry.runs)) if entry.runs else None,
        _("{name}: {details}", name=catalogue.coming_term, details=entry.schedule)
        if entry.schedule
        else None,
        None
        if entry.rating is None
        else _("Teaching rating: {value}", value=f"{entry.rating:.1f}"),
        _("Good preparation: {courses}", courses=terms.titles(prepares)) if prepares else None,
        _results(turn, results.overall if results else None) if turn.reader.staff else None,
    )
    return Reply(text, buttons=tuple(_next_steps(turn, course_id)))


def _results(turn: Turn, results: Results | None) -> str:
    if results is None:
        return _("Results: too few students to show.")
    average = turn.terms.average(results.average)
    return sentences(
        _("Results: {count} students, average {average}.", count=results.students, average=average),
        None
        if results.fail_rate is None
        else _("{share} failed.", share=percent(results.fail_rate)),
    )


def _next_steps(turn: Turn, course_id: str) -> list[Button]:
    reader = turn.reader
    offers = [
        (reader.student, _("How would I do?"), "forecast"),
        (reader.student and course_id not in reader.own_courses, _("What if I take it?"), "whatif"),
        (reader.teacher and course_id in reader.own_courses, _("Who is at risk?"), "atrisk"),
        (reader.advisor, _("Related courses"), "assoc"),
    ]
    return [button(label, Request(to).with_(course=course_id)) for fit, label, to in offers if fit]


COURSE = Command(
    "course",
    N_("About a course"),
    for_everyone(course),
    example="Statistics",
    uses={"": "course"},
    courses="one",
)
