"""Whom a student can talk to."""

from bot.access.student import OwnFile
from bot.conversation.audience import for_students
from bot.conversation.command import Command
from bot.conversation.text.formatting import listed, sentences
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Turn
from bot.messages import Reply


async def advisor(turn: Turn, student: OwnFile) -> Reply:
    names, is_leaving = await student.advisor_names(), turn.request.view == "leaving"
    text = sentences(
        _("That sounds hard, and is worth talking through with a person.") if is_leaving else None,
        _("Your advisor is {name}.", name=listed(names))
        if names
        else _("I have no advisor's name for you; your department's office can tell you."),
    )
    if turn.request.words:
        return Reply(sentences(_("I can't pass a message on."), text), "unsupported")
    return Reply(text, "ok" if names or is_leaving else "no_data")


ADVISOR = Command(
    "advisor", N_("Who is my advisor?"), for_students(advisor), dated=lambda request: False
)
