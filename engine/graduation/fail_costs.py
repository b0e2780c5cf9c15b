"""What failing a course costs a student who was on schedule until then."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import ceil, inf

from engine.degree.rules import Holding, Record
from engine.graduation.board import Placing, length
from engine.graduation.prospectus import FutureTerm
from engine.graduation.search import Search
from engine.graduation.situation import Situation, Slot
from engine.graduation.student import Student
from engine.graduation.wishes import MOST_TERMS
from engine.prerequisites import Progress, check


@dataclass(frozen=True)
class FailCost:
    terms: int  # by which the degree ends later than usual, with the best recovery
    blocks: int  # the programme's courses that must wait for it, directly or not
    proven: bool = True


def fail_costs(newcomer: Student, courses: Iterable[str]) -> dict[str, FailCost]:
    """`newcomer` has no results. Courses that the programme does not place are left out."""
    pace, regular = newcomer.pace, [t for t in newcomer.prospectus.terms if t.regular]
    seasons = list(dict.fromkeys(term.season for term in regular))
    start = replace(newcomer.situation(), slots=_slots(newcomer, seasons, 0))
    whole = Search(start).shortest() if seasons else None
    found = {}
    for course in courses:
        if whole and course in pace.usual_term:
            stage = pace.usual_term[course] + 1
            usual = pace.terms or max(length(whole), max(pace.usual_term.values()) + 1)
            sat = {*_on_schedule(start, whole, stage, usual), course}
            record = Record(under_way=tuple(Holding(c, start.credits(c)) for c in sorted(sat)))
            passed = replace(start, record=record, slots=_next_after(newcomer, seasons, course))
            searches = Search(passed), Search(passed.after((), {course}))
            before, after = (search.shortest() for search in searches)
            if before is not None and after is not None:
                late = length(after) - max(length(before), usual - stage)
                proven = all(each.proven for each in searches)
                found[course] = FailCost(max(late, 0), _blocked(newcomer, course), proven)
    return found


def _blocked(student: Student, failed: str) -> int:
    """Even for a student who passes everything else."""
    courses, shut = student.prospectus.courses, {failed}
    own = {*student.pace.usual_term, *student.program.electives}
    waiting = {course: needs for course in own if (needs := courses[course].needs)}
    while True:
        others = Progress(dict.fromkeys(courses.keys() - shut, inf), planned=shut, credits=inf)
        if not (more := {c for c in waiting.keys() - shut if check(waiting[c], others).missing}):
            return len(shut) - 1
        shut |= more


def _on_schedule(start: Situation, whole: Placing, stage: int, usual: int) -> list[str]:
    """The required courses that have fallen due, and electives in proportion to the time gone."""
    courses = [name for name in whole if name in start.prospectus.courses]
    required = [c for c in courses if start.is_required(c)]
    chosen = sorted((c for c in courses if c not in required), key=lambda c: (whole[c], c))
    due = [c for c in required if start.usual_slot.get(c, whole[c]) < stage]
    return due + chosen[: ceil(len(chosen) * stage / usual)]


def _next_after(student: Student, seasons: list[str], course: str) -> tuple[Slot, ...]:
    """The terms after that in which the course is usually sat."""
    prospectus, first = student.prospectus, student.prospectus.first_season
    start = seasons.index(first) if first in seasons else 0
    place = (start + student.pace.usual_term[course]) % len(seasons)
    runs = [n for n, s in enumerate(seasons) if prospectus.runs(course, FutureTerm("", s))]
    return _slots(student, seasons, (place if place in runs or not runs else runs[0]) + 1)


def _slots(student: Student, seasons: list[str], first: int) -> tuple[Slot, ...]:
    """Terms of no particular year, so that one term's offerings and hours play no part."""
    names = (seasons[(first + n) % len(seasons)] for n in range(MOST_TERMS))
    return tuple(Slot(FutureTerm("?", season), student.limit) for season in names)
