"""/data: how fresh the records are."""

from bot.conversation.audience import for_everyone
from bot.conversation.command import Command
from bot.conversation.text.formatting import sentences
from bot.conversation.text.translation import N_, _
from bot.conversation.turn import Turn
from bot.messages import Reply


async def data(turn: Turn) -> Reply:
    catalogue = turn.reader.catalogue
    closed, current = catalogue.last_closed_term, catalogue.current_term
    text = sentences(
        _("My records were last updated on {day}.", day=turn.reader.data_day),
        closed and _("The last finished term is {term}.", term=closed),
        current and _("The current term is {term}.", term=current),
    )
    return Reply(text)


DATA = Command("data", N_("How fresh the data is"), for_everyone(data))
