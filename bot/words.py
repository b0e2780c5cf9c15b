"""Text as words: no case, no accents, Simplified characters, each a word of its own."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from opencc import OpenCC

HAN = "\u3400-\u9fff"
CHINESE_GRAMMAR = frozenset("我你吗呢谁哪几什怎么的是有不难多了")
_LETTERS = rf"[^\W\d_{HAN}]+"
_WORD = re.compile(
    rf"([{HAN}]|\d+(?:\.\d+)?|(?<![a-z])[a-d][+-](?![a-z\d+])"
    rf"|{_LETTERS}(?:['’](?!s\b){_LETTERS})?(?:\+\+|#)?|&)(['’]s\b)?",
    re.IGNORECASE,
)
_LOOSE_ENDING = re.compile(r" (?=(?:n['’]t|['’](?:[stmd]|ve|ll|re))\b)")  # as in "do n't"
_PAUSE = re.compile(r"[,;?!。、\n+]|\.\s")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    typed: str
    gap: str  # what stands between it and the word before
    possessive: bool

    @property
    def han(self) -> bool:
        return is_han(self.text)


Words = Sequence[Word]


def split(text: str) -> list[Word]:
    text = _LOOSE_ENDING.sub("", unicodedata.normalize("NFKC", text))
    words, end = [], 0
    for found in _WORD.finditer(text):
        words.append(Word(fold(found[1]), found[1], text[end : found.start()], bool(found[2])))
        end = found.end()
    return words


def texts(words: Words) -> tuple[str, ...]:
    return tuple(word.text for word in words)


def as_typed(words: Words) -> str:
    return words[0].typed + "".join(word.gap + word.typed for word in words[1:])


def text_at(words: Words, position: int) -> str:
    return words[position].text if 0 <= position < len(words) else ""


def pause_before(words: Words, position: int) -> bool:
    """Whether a clause, or the whole text, begins or ends here."""
    return not 0 < position < len(words) or bool(_PAUSE.search(words[position].gap))


def glued(words: Words, position: int) -> bool:
    """Whether letters and digits run on here, as in the middle of CS101."""
    if not 0 < position < len(words):
        return False
    return not (words[position].gap or words[position].han or words[position - 1].han)


def is_han(text: str) -> bool:
    return "\u3400" <= text[:1] <= "\u9fff"


def is_number(text: str) -> bool:
    return text[:1].isdecimal()


@lru_cache(maxsize=20_000)
def fold(typed: str) -> str:
    if is_han(typed):
        return str(_simplifier().convert(typed))
    letters = unicodedata.normalize("NFKD", typed.casefold().replace("&", "and"))
    return "".join(c for c in letters if not unicodedata.combining(c) and c not in "'’") or typed


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Crude, but the same for fail, fails, failed and failing."""
    for ending, rest in (("ies", "y"), ("sses", "ss"), ("ss", "ss"), ("s", "")):
        if word.endswith(ending) and len(word) > 3:
            word = word.removesuffix(ending) + rest
            break
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) > 2:
            return word.removesuffix(ending)
    return word


@lru_cache(maxsize=20_000)
def is_only_simplified(character: str) -> bool:
    """Big5 has every Traditional character in common use, and none that is only Simplified."""
    return not character.encode("cp950", errors="ignore")


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")
