"""One line of what `doctor` prints."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    words: str
