"""What a student's coming term already holds, and what stands in the way of another course."""

from collections.abc import Iterable
from dataclasses import replace

from engine.planning.documents import Offer, StudentPosition
from engine.planning.results import Problem
from engine.planning.timetable.choosing import Miss, closest, keeping_to, miss_of
from engine.planning.timetable.fitting import Sections, Timetable
from engine.planning.timetable.hours import Hours
from engine.planning.timetable.term_times import UncheckedTime
from engine.prerequisites import Check, Progress, check

OPEN = Check()


def progress_of(offer: Offer, student: StudentPosition) -> Progress:
    unearned = (course for course in student.current if course not in student.passed)
    return Progress(
        {course: student.marks.get(course) for course in student.passed},
        under_way={*student.current},
        credits=student.credits,
        credits_under_way=sum(offer.courses[course].credits for course in unearned),
    )


class TermPlan:
    def __init__(self, offer: Offer, student: StudentPosition) -> None:
        self.courses = offer.courses
        self.done = {*student.passed, *student.current}
        self.spoken_for = self.done | {*student.booked}
        self.held: list[str] = []
        self.times = offer.times
        self.timetable = Timetable()
        self._titles: dict[str, int] = {}
        self._progress = progress_of(offer, student)
        self._checks: dict[str, Check] = {}

    def hold(self, courses: Iterable[str]) -> None:
        """Courses that the term holds whether or not they fit."""
        courses = list(courses)
        self.held += courses
        self.spoken_for.update(courses)
        self._checks.clear()
        self.timetable = self.timetable.forcing(self.sections(course) for course in courses)

    def keep_to(self, hours: Hours, others: Iterable[str]) -> dict[str, Miss]:
        """Leaves the held courses and `others` the sections that suit the hours best."""
        ways = {course: closest(self.times, hours, course) for course in others}
        self.times = keeping_to(self.times, hours, self.held).only(ways)
        self.timetable = Timetable().forcing(map(self.sections, self.held))
        return {course: miss_of(hours, each[0].sections) for course, each in ways.items()}

    def credits(self, courses: Iterable[str]) -> float:
        return sum(self.courses[course].credits for course in courses)

    def sections(self, course_id: str) -> Sections:
        """Codes with one title also share a bit outside the timetable, so that they clash."""
        course = self.courses[course_id]
        weeks = self.times.sections(course_id)
        if not course.twins:
            return weeks
        title = self._titles.setdefault(min(course_id, *course.twins), len(self._titles))
        return tuple(week | 1 << (self.times.grid.size + title) for week in weeks)

    def problems(self, course_id: str, beside: Iterable[str]) -> list[Problem]:
        """For a course of the student's own choosing, which may be an allowed repeat."""
        if (course := self.courses.get(course_id)) is None:
            return [Problem("unknown_course", course_id)]
        found = []
        if self.has_taken(course_id) and not (course.repeatable and course_id in self.done):
            return [Problem("already_taken", course_id)]
        if not course.offered:
            found.append(Problem("not_offered", course_id))
        if (needs := self.check(course_id, beside)).verdict == "blocked":
            found.append(Problem("prerequisites", course_id, needs=needs))
        if not self.fits(course_id):
            found.append(Problem("clash", course_id, self.in_the_way(course_id)))
        return found

    def has_taken(self, course_id: str) -> bool:
        twins = self.courses[course_id].twins
        return course_id in self.spoken_for or not self.spoken_for.isdisjoint(twins)

    def check(self, course_id: str, beside: Iterable[str] = ()) -> Check:
        """Its prerequisites, in a term with the held courses and those `beside`."""
        if (needs := self.courses[course_id].needs) is None:
            return OPEN
        if beside or course_id not in self._checks:
            planned = {*self.held, *beside} - {course_id}
            found = check(needs, replace(self._progress, planned=planned))
            if beside:
                return found
            self._checks[course_id] = found
        return self._checks[course_id]

    def fits(self, course_id: str) -> bool:
        """False only for a certain clash."""
        return not self.timetable.rules_out(self.sections(course_id))

    def unchecked_times(self, course_id: str) -> tuple[UncheckedTime, ...]:
        """Why its fit with the other held courses cannot be vouched for; empty if it is certain."""
        return self.times.unchecked(course_id, [each for each in self.held if each != course_id])

    def in_the_way(self, course_id: str) -> tuple[str, ...]:
        """The held courses that leave it no room, without those that make no difference."""
        wanted, blocking = self.sections(course_id), list(self.held)
        for course in reversed(self.held):
            rest = [each for each in blocking if each != course]
            if Timetable().forcing(map(self.sections, rest)).rules_out(wanted):
                blocking = rest
        return tuple(blocking)
