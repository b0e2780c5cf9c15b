"""The stretches of a message that are judged, since a few words may hide in a long question."""

import re
import unicodedata

from rapidfuzz.distance import OSA

from bot.words import HAN, fold

_BREAK = re.compile(rf"[,.;:?!。、…\n()—]+|\s-+\s|(?<=[{HAN}])\s+(?=[{HAN}]{{2}})")
_UNIT = re.compile(rf"\s*(?:[{HAN}]|[^\s{HAN}]+)")
_HAN = re.compile(f"[{HAN}]")
_INVISIBLE = re.compile("[\0\u200b-\u200f\u2060\ufeff\ud800-\udfff]")
SHORTEST = 3  # words or Chinese characters; fewer say too little out of their context
WINDOW = 10
WHOLE = 60
# Words that decide a message, and that no other word is one slip away from.
RESPELT = ("suicide", "suicidal", "myself", "overdose", "anymore", "goodbye")


def plain(text: str) -> str:
    """Lower case and Simplified characters, so that neither case nor script sways the verdict."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower().replace("’", "'")
    text = re.sub(r"(\d ?)kms\b|\bkms\b", lambda m: f"{m[1]}km" if m[1] else "kill myself", text)
    text = re.sub(r"[a-z][a-z\d*!]{3,}[a-z]", _respelt, text)
    return _HAN.sub(lambda character: fold(character[0]), text).strip()


def _respelt(found: re.Match[str]) -> str:
    return next((word for word in RESPELT if OSA.distance(found[0], word) <= 1), found[0])


def passages(text: str) -> list[str]:
    """The whole if it is short, each clause, and overlapping windows of a clause that runs on."""
    text = plain(text)
    found = [text] if len(_UNIT.findall(text)) <= WHOLE else []
    for clause in _BREAK.split(text):
        units = _UNIT.findall(clause)
        if SHORTEST <= len(units) <= WHOLE or (units and not found):
            found.append("".join(units[:WHOLE]).strip())
        if len(units) > WINDOW + 2:
            starts = [*range(0, len(units) - WINDOW, WINDOW // 2), len(units) - WINDOW]
            found += ["".join(units[start : start + WINDOW]).strip() for start in starts]
    return list(dict.fromkeys(found))
