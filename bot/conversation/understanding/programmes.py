"""The programmes that a message names."""

import re
from collections.abc import Iterable


def programmes_named(text: str, programmes: Iterable[str], *, in_part: bool = False) -> list[str]:
    """With `in_part`, the text may also be some words of a name."""
    names = [name for name in programmes if name]
    if text in names:
        return [text]
    whole = [name for name in names if _holds(text, name)]
    # "Applied Economics" does not also name "Economics".
    whole = [n for n in whole if not any(n != other and _holds(other, n) for other in whole)]
    return whole or [name for name in names if in_part and _holds(name, text)]


def _holds(text: str, words: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){re.escape(words)}(?![a-z])", text, re.IGNORECASE))
