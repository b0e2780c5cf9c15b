"""What a gradebook's cells say, in the form in which they are stored."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

from storage.importing.vocabulary import fold, is_blank, number, plain, value_words
from storage.tables.gradebooks import EXCUSED, SUBMITTED

MAX_ITEMS = 1000  # in one section's gradebook
MAX_POINTS = 1_000_000

_THOUSANDS = re.compile(
    r"\d{1,3}(?:(?:(,)\d{3})+\.\d+|(?:(\.)\d{3})+,\d+|(?:( )\d{3})+(?:[.,]\d+)?)"
)
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")  # 2,000 is two to some
_DECIMAL = re.compile(r"[\d., ]*\d([.,])\d+")
_UNIT = re.compile(r"(?<=\d) ?(分|pts?\.?|points?|marks?)$", re.IGNORECASE)


class Score(NamedTuple):
    text: str  # a number, blank, excused or submitted
    out_of: str = ""  # if the cell says so itself, like 17/20 or 85%


def points(text: str) -> float | None:
    text = _UNIT.sub("", plain(text))
    if grouped := _THOUSANDS.fullmatch(text):
        text = text.replace(grouped[grouped.lastindex or 0], "")
    value = number(text)
    return value if value is not None and abs(value) <= MAX_POINTS else None


def ungrouping(texts: Collection[str]) -> Callable[[str], str]:
    """Takes a mark for one of thousands where the file's other numbers show that it is."""
    plain_ones = (_DECIMAL.fullmatch(text) for text in texts if not _EITHER.fullmatch(text))
    marks = {found[1] for found in plain_ones if found} or {"."}

    def ungrouped(text: str) -> str:
        either = _EITHER.fullmatch(text)
        return text.replace(either[1], "") if either and either[1] not in marks else text

    return ungrouped


def written(value: float | None) -> str:
    return "" if value is None else f"{value + 0.0:.10g}"


def score_of(text: str) -> Score | None:
    """None if the cell holds no score, nor a known word in its place."""
    if (value := points(text)) is not None:
        return Score(written(value))
    text = plain(text)
    # Blackboard keeps an earlier attempt's score in brackets while a later one waits.
    word = value_words("scores").get(fold(re.sub(r"\(.*\)$", "", text)).rstrip("."))
    if word or is_blank(text):
        return Score(word if word in (EXCUSED, SUBMITTED) else "")
    earned, _, possible = re.sub(" ?%$", "/100", text).partition("/")
    value, most = points(earned.strip()), points(possible.strip())
    return Score(written(value), written(most)) if value is not None and most else None


def on_scale(score: Score, most: str) -> Score:
    """Out of the item's maximum, where it has one."""
    if score.out_of and most:
        return Score(written(float(score.text) / float(score.out_of) * float(most)), most)
    return Score(score.text, score.out_of or most)
