"""The words that courses are indexed and searched by."""

import re
import unicodedata
from itertools import pairwise

from bot.words import HAN, fold, is_han, stem

_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+(?:\+\+|#)?")
_SMALL = frozenset("a an the of in on to for with and or how my about at by from".split())  # noqa: SIM905


def keywords(text: str) -> list[str]:
    """Chinese has no spaces, so each pair of neighbouring characters stands for a word."""
    found: list[str] = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if is_han(word):
            found += ["".join(pair) for pair in pairwise(map(fold, word))] or [fold(word)]
        elif (folded := fold(word)) not in _SMALL:
            found.append(_root(folded))
    return found


def _root(word: str) -> str:
    """The same for robots and robotics, or biology and biological."""
    return re.sub(r"(?<=\w{5})(?:ical|ic|y)$", "", stem(word))
