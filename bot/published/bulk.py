"""For making or reading documents by the hundred thousand."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Millions of small objects without cycles would have it search them all again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
