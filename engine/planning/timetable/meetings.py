"""When and where classes meet, as values. Free of heavy imports."""

from datetime import date
from typing import Literal, NamedTuple

MOST_WEEKS = 53
HALVES = ("first half", "second half")
ALTERNATE = "alternate weeks"  # without saying which
NO_YEAR = 4  # stands in for a year that was not written; a leap year, so that 29 February exists

# "known" with no meetings is a class without set hours, such as one online.
State = Literal["known", "unannounced", "unread"]


class Weeks(NamedTuple):
    """The part of the term in which a class meets. With nothing set, all of it."""

    numbers: tuple[int, ...] = ()  # from 1; a bare "odd weeks" runs to MOST_WEEKS
    dates: tuple[date, date] | None = None  # the first and the last
    part: str = ""  # one of HALVES, ALTERNATE, or words that cannot be placed, such as "session a"


class Meeting(NamedTuple):
    day: int  # Monday is 0
    clock: tuple[int, int] | None = None  # start and end, in minutes from midnight
    periods: tuple[str, ...] = ()  # in place of the clock
    weeks: Weeks = Weeks()
    room: str = ""


class Section(NamedTuple):
    """A student takes one section of each component of a course."""

    meetings: tuple[Meeting, ...] = ()  # none if unread; those already fixed if unannounced
    state: State = "unannounced"
    text: str = ""  # as the registrar wrote it
    label: str = ""
    component: str = ""
