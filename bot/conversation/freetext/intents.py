"""What a message asks for, by a classifier that is trained from the phrase files on first use."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from bot.conversation.freetext.features import features
from bot.conversation.freetext.vocabulary import phrases, phrases_amid_chatter

if TYPE_CHECKING:
    from bot.conversation.freetext.svm import LinearSvm

COST = 1.0

_training = threading.Lock()


def intent_scores(tokens: Sequence[str]) -> dict[str, float]:
    return classifier().scores(features(tokens))


def classifier() -> "LinearSvm":
    with _training:
        return _trained()


@cache
def _trained() -> "LinearSvm":
    from bot.conversation.freetext.svm import LinearSvm  # the server starts without numpy

    examples = [*phrases(), *phrases_amid_chatter()]
    return LinearSvm([(intent, features(tokens)) for intent, tokens in examples], COST)
