"""/target: what it takes to reach a mark."""

import re
from dataclasses import replace

from bot.access.student import StudentFile
from bot.conversation.answers.target.overall import overall
from bot.conversation.audience import about_a_student, whose
from bot.conversation.command import Command
from bot.conversation.request import Request
from bot.conversation.text.formatting import button
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Turn
from bot.messages import Reply
from bot.published.documents import Catalogue

_MARK = r"-?\d+(?:[.,]\d+)?[%分]?|[A-Fa-f][+-]?"


async def target(turn: Turn, student: StudentFile) -> Reply:
    if course_id := turn.request.course_id:
        return whose(student, _in_a_course(turn, course_id))
    return whose(student, await overall(turn, student))


def _in_a_course(turn: Turn, course_id: str) -> Reply:
    text = _(
        "I can't work that out for the work of {course}, only for the overall average.",
        course=turn.terms.title(course_id),
    )
    return Reply(
        text,
        "no_data",
        (button(_("Aim for an average"), Request("target").with_(id=turn.request.option("id"))),),
    )


def _with_mark(request: Request, catalogue: Catalogue) -> Request:
    """As typed in `/target 80 Statistics`."""
    found = re.fullmatch(rf"({_MARK})(?:\s+(?:in\s+)?(.*))?", request.words, re.DOTALL)
    if not found or request.option("mark"):
        return request
    return replace(request, words=found[2] or "").with_(mark=found[1])


TARGET = Command(
    "target",
    N_("What it takes to reach a mark"),
    about_a_student(target),
    example="70",
    uses={"": "id mark course term season"},
    courses="optional",
    reads=_with_mark,
)
