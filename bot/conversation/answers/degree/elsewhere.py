"""A programme that is not yet the student's: a change of major, or a further one."""

from dataclasses import replace

from bot.access.student import StudentFile
from bot.conversation.answers.degree import views, wording
from bot.conversation.answers.degree.added_terms import added_terms
from bot.conversation.answers.degree.audited import Audited, audited
from bot.conversation.text.formatting import lines, paragraphs, sentences
from bot.conversation.text.translation import _
from bot.conversation.turn import Turn
from bot.messages import Reply

MOST_NAMED = 12


async def if_taken_up(turn: Turn, student: StudentFile, found: Audited) -> Reply:
    own = await audited(student, student.record.program)
    reply = views.missing(turn, found)
    headline, _gap, rest = reply.text.partition("\n\n")
    terms = await added_terms(student, found.program, turn.request.view == "minor")
    summary = lines(headline, terms, _against(turn, own), *_carried(turn, found))
    return replace(reply, text=paragraphs(summary, rest))


def _against(turn: Turn, own: Audited | None) -> str | None:
    if turn.request.view == "minor":
        return _("A course may count both here and for the major.")
    if own is None or own.audit.verdict.credits_missing is None:
        return None
    amount = wording.amount(turn, own.audit.verdict.credits_missing)
    return _("Staying in {program} takes {amount} more.", program=own.title, amount=amount)


def _carried(turn: Turn, found: Audited) -> list[str | None]:
    rows, record = found.audit.rules, found.candidacy.record
    held = {
        each.course: each.credits for each in (*record.under_way, *record.results) if each.earned
    }
    counted = {course for row in rows for course in row.passed + row.taking}
    named = sorted({c for row in rows if not views.is_total(row) for c in row.passed + row.taking})
    loose, lost = counted.difference(named), held.keys() - counted

    def worth(courses: set[str] | list[str]) -> str:
        return wording.amount(turn, sum(held[course] for course in courses))

    return [
        _(
            "Carries over ({amount}): {courses}",
            amount=worth(named),
            courses=wording.some_courses(turn, named, MOST_NAMED),
        )
        if named
        else _("No course so far fills one of its own requirements."),
        sentences(
            _("Counting only towards the total: {amount}.", amount=worth(loose)) if loose else None,
            _("Not counting here: {amount}.", amount=worth(lost)) if lost else None,
        )
        or None,
    ]
