"""Limits how fast one person may write, in bounded memory."""

import time
from collections.abc import Callable
from typing import Literal

from cachetools import LRUCache

Verdict = Literal["allow", "warn", "drop"]


class RateLimit:
    """A minute's allowance may be spent at once, and comes back evenly. 0 means no limit."""

    def __init__(
        self,
        per_minute: int,
        *,
        people: int = 20_000,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._per_minute = per_minute
        self._clock = clock
        # Allowance left, when it was counted, and when the person was last warned.
        self._recent = LRUCache[str, tuple[float, float, float | None]](people)

    def check(self, person: str) -> Verdict:
        """Counts one message. Past the limit, a person is warned at most once a minute."""
        if not self._per_minute:
            return "allow"
        now = self._clock()
        left, then, warned = self._recent.get(person, (self._per_minute, now, None))
        left = min(self._per_minute, left + (now - then) * self._per_minute / 60)
        verdict: Verdict = "drop"
        if left >= 1:
            verdict, left = "allow", left - 1
        elif warned is None or now - warned >= 60:
            verdict, warned = "warn", now
        self._recent[person] = left, now, warned
        return verdict
