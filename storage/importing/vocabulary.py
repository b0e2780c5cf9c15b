"""The shipped spellings in words/, and the form in which spellings are compared."""

import fnmatch
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

WORDS = Path(__file__).parent / "words"
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-") | {"∕": "/"})
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)


@cache
def shipped(name: str) -> dict[str, Any]:
    return tomllib.loads((WORDS / f"{name}.toml").read_text(encoding="utf-8"))


def plain(text: str) -> str:
    """Without full-width forms and typographic dashes."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_DASHES)


def fold(text: str) -> str:
    return "".join(plain(text).casefold().replace("_", "").split())


def meanings(
    spellings: Mapping[str, Iterable[str]], own: Mapping[str, str] | None = None
) -> dict[str, str]:
    """From folded spelling to meaning. The operator's own spellings win."""
    known = {fold(word): meaning for meaning, words in spellings.items() for word in words}
    return known | {fold(word): meaning for word, meaning in (own or {}).items()}


@cache
def value_words(name: str) -> dict[str, str]:
    return meanings(shipped("values")[name])


def is_blank(text: str) -> bool:
    return not text or fold(text) in value_words("blanks")


def is_listed(text: str, patterns: str, words: str = "headers") -> bool:
    """Whether the text fits one of the named patterns of a file in words/."""
    return _pattern(patterns, words).match(plain(text).casefold().rstrip(": ")) is not None


def number(text: str) -> float | None:
    """No mark or credit reaches a thousand, so a comma is always a decimal one."""
    text = plain(text).lower().strip()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


@cache
def _pattern(name: str, words: str) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, shipped(words)[name])))
