"""The phrasings as the classifier sees a message: with a placeholder for each condition."""

from functools import cache

from bot.conversation.understanding.conditions import conditions_in
from bot.conversation.understanding.parts import masked
from bot.conversation.understanding.phrasings import phrasings
from bot.words import Words


@cache
def examples() -> list[tuple[str, Words]]:
    return [(each.intent, masked(each.words, conditions_in(each.words))) for each in phrasings()]
