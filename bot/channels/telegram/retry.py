"""How long to wait before trying again."""

import random
from collections.abc import Iterator
from datetime import timedelta

from telegram.error import RetryAfter

FIRST_SECONDS = 0.25
LONGEST_SECONDS = 15.0


def back_off() -> Iterator[float]:
    """Doubling waits, spread so that those who failed together do not return together."""
    seconds = FIRST_SECONDS
    while True:
        yield seconds * random.uniform(0.75, 1)
        seconds = min(2 * seconds, LONGEST_SECONDS)


def seconds_asked(error: RetryAfter) -> float:
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait
