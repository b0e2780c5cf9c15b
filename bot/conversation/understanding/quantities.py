"""How many electives, and how many credits, in digits or words."""

from collections.abc import Sequence

from bot.conversation.understanding.vocabulary import NUMBER, concepts_by_token
from bot.conversation.understanding.words import is_number
from engine.planning.results import MOST_ELECTIVES

_UNITS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
ENGLISH = {word: n for n, word in enumerate(_UNITS.split(), 1)} | _TENS
ENGLISH |= {"single": 1, "couple": 2, "pair": 2}
CHINESE = {digit: n for n, digit in enumerate("一二三四五六七八九十", 1)}
CHINESE |= {"两": 2, "俩": 2, "仨": 3, "廿": 20}
CHINESE_UNITS = ("门", "个", "堂", "科", "学分", "分")
NO_AMOUNT_AFTER = frozenset(
    {"year", "term", "semester", "sem", "which", "the", "that", "大", NUMBER}
)
NOT_ELECTIVES = frozenset({"term", "time", "others", "grade", "rank", "percent"})


def mask_numbers(tokens: Sequence[str]) -> tuple[list[str], list[float]]:
    """The tokens with NUMBER for each number, and those numbers."""
    masked, numbers, position = [], [], 0
    while position < len(tokens):
        value, end = _number_at(tokens, position)
        masked.append(tokens[position] if value is None else NUMBER)
        numbers += [] if value is None else [value]
        position = end
    return masked, numbers


def count_and_credits(tokens: Sequence[str]) -> tuple[int | None, float | None]:
    masked, numbers = mask_numbers(tokens)
    concepts = concepts_by_token(masked)
    places = [i for i, token in enumerate(masked) if token == NUMBER]
    counted: list[float] = []
    bare: list[float] = []
    credits: list[float] = []
    for place, value in zip(places, numbers, strict=True):
        unit = _unit(masked[place + 1 : place + 4], concepts[place + 1 : place + 4])
        if unit == "credit":
            # "3 credit courses" says nothing of the term's total.
            of_each = {"course", "elective"} & set().union(*concepts[place + 2 : place + 5])
            credits += [] if of_each and value < 6 else [value]
        elif unit == "course":
            counted.append(value)
        elif unit is None and not NO_AMOUNT_AFTER & set(masked[place - 1 : place]):
            after_credits = any("credit" in names for names in concepts[max(place - 6, 0) : place])
            is_credits = not credits and (after_credits or MOST_ELECTIVES < value <= 60)
            (credits if is_credits else bare).append(value)
    counts = counted or [value for value in bare if value <= MOST_ELECTIVES]
    whole = [int(value) for value in counts if value >= 1 and value.is_integer()]
    return (whole[-1] if whole else None), (credits[-1] if credits else None)


def _unit(tokens: Sequence[str], concepts: Sequence[frozenset[str]]) -> str | None:
    """What the number just before these tokens counts."""
    for position, (token, names) in enumerate(zip(tokens, concepts, strict=True)):
        if token == NUMBER or names & {"preposition", "and", "limit"}:
            break
        if "credit" in names or (token == "分" and position == 0):
            return "credit"
        if position == 0 and (names & NOT_ELECTIVES or token in ("st", "nd", "rd", "th")):
            return "other"
        if token == "个" and any(later & NOT_ELECTIVES for later in concepts[1:2]):
            return "other"
        if names & {"course", "elective"} or ("measure" in names and token != "个"):
            return "course"
    return None


def _number_at(tokens: Sequence[str], start: int) -> tuple[float | None, int]:
    token, end = tokens[start], start + 1
    if is_number(token):
        return (float(token) if len(token) < 9 else None), end
    if token in ENGLISH:
        unit = ENGLISH.get(tokens[end], 10) if token in _TENS and end < len(tokens) else 10
        return (ENGLISH[token] + float(unit), end + 1) if unit < 10 else (ENGLISH[token] + 0.0, end)
    before = "".join(tokens[start - 1 : start])
    if token not in CHINESE or before == "第" or before + token in ("哪一", "这一", "那一", "下一"):
        return None, end
    while end < len(tokens) and tokens[end] in CHINESE:
        end += 1
    # 一 is part of many words, such as 一下; a number has its unit after it.
    if token not in "俩仨" and not "".join(tokens[end : end + 2]).startswith(CHINESE_UNITS):
        return None, start + 1
    value = 0
    for digit in (CHINESE[token] for token in tokens[start:end]):
        value = max(value, 1) * 10 if digit == 10 else value // 10 * 10 + digit
    return float(value), end
