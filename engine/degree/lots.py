"""Courses by the lot, and where they are placed."""

from typing import NamedTuple

from engine.degree.layout import Kind, Use


class Lot(NamedTuple):
    """Like courses: held ones, or ones to take. A held one may be worth taking again."""

    held: Kind | None
    taken: Kind | None
    price: int  # in credits, of taking one
    retake: bool = False


class Placing(NamedTuple):
    lot: int
    taken: bool
    use: Use
    times: int = 1


class Option(NamedTuple):
    price: int
    credits: int
    placing: Placing
