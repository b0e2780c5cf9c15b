"""Chooses the sections that come closest to the days and hours that a student wants."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.planning.timetable.fitting import Timetable
from engine.planning.timetable.hours import Hours
from engine.planning.timetable.meetings import Meeting, Section
from engine.planning.timetable.term_times import TermTimes, Way

MOST_TRIES = 100  # among one course's ways; past that, all of them stay open


class Miss(NamedTuple):
    """How far some sections are from the hours wanted. Less is better."""

    meetings: int  # surely outside them
    is_unsure: bool


def outside(hours: Hours, sections: Iterable[Section]) -> list[Meeting]:
    meetings = (meeting for section in sections for meeting in section.meetings)
    return [each for each in meetings if hours.suit(Section((each,))) is False]


def miss_of(hours: Hours, sections: Sequence[Section]) -> Miss:
    is_unsure = any(each.state != "known" or hours.suit(each) is None for each in sections)
    return Miss(len(outside(hours, sections)), is_unsure)


def closest(times: TermTimes, hours: Hours, course_id: str) -> list[Way]:
    """Of a course by itself."""
    return next(_ever_further(times, hours, course_id))


def keeping_to(times: TermTimes, hours: Hours, held: Sequence[str]) -> TermTimes:
    """Each held course keeps the ways closest to the hours that still leave the others room."""
    for course in held:
        times = _first_that_fits(times, held, course, _ever_further(times, hours, course))
    return times


def week_of(
    times: TermTimes, hours: Hours, courses: Sequence[str]
) -> dict[str, tuple[Section, ...]]:
    """One section of each component of each course. Earlier courses have the first choice."""
    times = keeping_to(times, hours, courses)
    for course in courses:
        ways = sorted(times.ways(course), key=lambda way: miss_of(hours, way.sections))
        times = _first_that_fits(times, courses, course, ([way] for way in ways))
    return {course: times.ways(course)[0].sections for course in courses}


def _ever_further(times: TermTimes, hours: Hours, course_id: str) -> Iterator[list[Way]]:
    ways = [(miss_of(hours, way.sections), way) for way in times.ways(course_id)]
    for most in sorted({miss for miss, _way in ways}):
        yield [way for miss, way in ways if miss <= most]


def _first_that_fits(
    times: TermTimes, held: Sequence[str], course_id: str, options: Iterable[list[Way]]
) -> TermTimes:
    def clashes(among: TermTimes) -> int:
        return len(Timetable().forcing(map(among.sections, held)).forced)

    unavoidable = clashes(times)
    for _try, ways in zip(range(MOST_TRIES), options, strict=False):
        if clashes(fewer := times.only({course_id: ways})) <= unavoidable:
            return fewer
    return times
