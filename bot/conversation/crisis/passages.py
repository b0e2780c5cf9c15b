"""The stretches of a message that are judged, since a few words may hide in a long question."""

import re
import unicodedata

from bot.conversation.freetext.words import HAN, fold

_BREAK = re.compile(rf"[,.;:?!。、…\n()—]+|\s-+\s|(?<=[{HAN}])\s+(?=[{HAN}]{{2}})")
_UNIT = re.compile(rf"\s*(?:[{HAN}]|[^\s{HAN}]+)")
_HAN = re.compile(f"[{HAN}]")
_INVISIBLE = re.compile("[\0\u200b-\u200f\u2060\ufeff\ud800-\udfff]")
SHORTEST = 3  # words or Chinese characters; fewer say too little out of their context
WINDOW = 10
WHOLE = 60


def plain(text: str) -> str:
    """Lower case and Simplified characters, so that neither case nor script sways the verdict."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower().replace("’", "'")
    return _HAN.sub(lambda character: fold(character[0]), text).strip()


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
