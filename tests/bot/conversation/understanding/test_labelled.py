import pytest

from bot.conversation.understanding.quantities import mask_numbers
from bot.conversation.understanding.readings import Message
from bot.conversation.understanding.vocabulary import phrases
from bot.conversation.understanding.words import split
from tests.bot.conversation.understanding.labelled import (
    LANGUAGES,
    SETS,
    finder,
    is_right,
    messages,
)


def wording(tokens):
    return tuple(mask_numbers(tokens)[0])


def wording_of(message):
    """With its courses, student and numbers masked, so that another course is no new wording."""
    words = split(message["text"])
    mentions = finder(message["language"] != "en").mentions(words)
    return wording(Message(words, frozenset({"advisor"})).best_reading(mentions).tokens)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", SETS)
def test_nine_in_ten_messages_are_understood_with_their_arguments(name, language):
    verdicts = [is_right(m) for m in messages(name) if m["language"] == language]
    assert sum(verdicts) / len(verdicts) >= 0.9


def test_no_held_out_wording_was_trained_or_developed_on():
    known = {wording(tokens) for _, tokens in phrases()}
    known |= set(map(wording_of, messages("development")))
    assert [m["text"] for m in messages("held_out") if wording_of(m) in known] == []


def test_every_intent_is_tried_in_every_language():
    tried = {(m["command"], m["language"]) for m in messages("held_out")}
    assert tried == {(intent, language) for intent, _ in phrases() for language in LANGUAGES}
