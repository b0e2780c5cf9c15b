"""Which of the courses in a message the person turns down."""

from bot.conversation.understanding.mentions import Mention
from bot.conversation.understanding.vocabulary import concepts_by_token, respell
from bot.conversation.understanding.words import Words, pause_before, texts

REFUSING = frozenset({"not", "except"})
# A "not" does not reach past these: "don't know", "not over 20 credits", "nothing hard but keep".
ENDS_A_REFUSAL = frozenset({"include", "show", "credit", "hard"})


def turned_down(words: Words, mentions: list[Mention]) -> list[Mention]:
    """As in "anything but Robotics or Acoustics" and "密码学就不要了"."""
    concepts = concepts_by_token([respell(token) for token in texts(words)])
    refused: list[Mention] = []
    for number, mention in enumerate(mentions):
        start = mentions[number - 1].end if number else 0
        is_last = number + 1 == len(mentions)
        end = len(words) if is_last else mentions[number + 1].start
        listed_on = all(names & {"and", "filler"} for names in concepts[start : mention.start])
        refusing = listed_on and mentions[number - 1] in refused
        for position in range(start, mention.start):
            refusing |= bool(concepts[position] & REFUSING)
            ended = pause_before(words, position + 1) or concepts[position] & ENDS_A_REFUSAL
            refusing &= listed_on or not ended
        close = next(i for i in range(mention.end, len(words) + 1) if pause_before(words, i))
        if close <= end and not any(
            names & ENDS_A_REFUSAL for names in concepts[mention.end : close]
        ):
            refusing |= any(names & REFUSING for names in concepts[mention.end : close][:3])
        if refusing:
            refused.append(mention)
    return refused
