"""Where a term falls in this university's calendar, however it is spelt."""

from functools import lru_cache

from storage.importing.options import Importing
from storage.importing.values.terms import Calendar, Place

__all__ = ["Place", "place_of"]


def place_of(text: str, terms: tuple[str, ...]) -> Place | None:
    return _calendar(terms).place(text)


@lru_cache(maxsize=1)
def _calendar(terms: tuple[str, ...]) -> Calendar:
    return Calendar(terms, Importing())
