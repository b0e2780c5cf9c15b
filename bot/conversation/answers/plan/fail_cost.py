"""What failing a course costs, in words, for the answers that speak of fail rates."""

import asyncio
from collections.abc import Sequence

from bot.conversation.text.formatting import sentences
from bot.conversation.text.translation import _, ngettext
from bot.conversation.turn import Turn
from engine.graduation.fail_costs import FailCost, fail_costs


async def costs_in_words(turn: Turn, program: str, courses: Sequence[str]) -> dict[str, str]:
    """For a student of the programme who is on schedule. Courses outside it are left out."""
    newcomer = await turn.reader.newcomer(program) if courses else None
    found = await asyncio.to_thread(fail_costs, newcomer, courses) if newcomer else {}
    return {course: _in_words(cost) for course, cost in found.items()}


def _in_words(cost: FailCost) -> str:
    blocks = _("A fail blocks no other course of the programme.")
    if cost.blocks:
        blocks = ngettext("A fail blocks {n} course.", "A fail blocks {n} courses.", cost.blocks)
    terms = _("A student on schedule can still finish on time.")
    if cost.terms:
        terms = ngettext(
            "It costs a student on schedule {n} term.",
            "It costs a student on schedule {n} terms.",
            cost.terms,
        )
    doubt = None if cost.proven else _("I cut the search short, so a shorter plan may exist.")
    return sentences(blocks, terms, doubt)
