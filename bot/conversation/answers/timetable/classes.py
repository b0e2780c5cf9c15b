"""The classes that one person attends or teaches in a term."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from bot.access.reader import Reader
from bot.access.student import StudentFile
from bot.published.courses import Taught
from bot.published.documents import Attempt
from engine.planning.timetable.meetings import Meeting, Section

ATTENDING = ("in_progress", "passed", "failed", "no_result")


@dataclass(frozen=True)
class Class:
    """One component of a course. With several `choices`, the records do not say which it is."""

    course_id: str
    choices: tuple[Taught, ...]
    named: tuple[str, ...] = ()  # its teachers, by the class list
    is_taught: bool = False  # by the person whose timetable it is

    @property
    def section(self) -> Section:
        return self.choices[0].section if self.choices else Section()

    @property
    def meetings(self) -> tuple[Meeting, ...]:
        """Those that hold whichever section it is."""
        if not self.choices[1:]:
            return self.section.meetings
        times = ({m._replace(room="") for m in each.section.meetings} for each in self.choices)
        shared = set.intersection(*times)
        own = (meeting._replace(room="") for meeting in self.section.meetings)
        return tuple(meeting for meeting in own if meeting in shared)

    @property
    def is_known(self) -> bool:
        return bool(self.choices) and all(
            each.section.state == "known" and len(each.section.meetings) == len(self.meetings)
            for each in self.choices
        )

    @property
    def teachers(self) -> tuple[str, ...]:
        listed = [{*each.teachers} for each in self.choices] or [set()]
        sure = set.intersection(*listed)
        return tuple(sorted(sure & {*self.named} or sure or self.named))


def attended(attempt: Attempt, offered: Sequence[Taught]) -> list[tuple[Taught, ...]]:
    """For each component, the sections that the enrolment may be in."""
    labels, teachers = attempt.labels, attempt.teachers
    code = "" if attempt.code == attempt.course_id else attempt.code
    components = defaultdict(list)
    for each in [each for each in offered if each.code == code] or offered:
        components[each.section.component].append(each)
    return [
        tuple(
            [each for each in choices if labels & each.labels]
            or [each for each in choices if teachers.intersection(each.teachers)]
            or choices
        )
        for choices in components.values()
    ]


async def classes_of(reader: Reader, attempt: Attempt, term: str) -> list[Class]:
    offered = (await reader.courses.facts(attempt.course_id)).terms.get(term, ())
    named = tuple(sorted(attempt.teachers))
    return [Class(attempt.course_id, each, named) for each in attended(attempt, offered) or [()]]


async def studied(reader: Reader, student: StudentFile, term: str) -> list[Class]:
    found, record = [], student.record
    for attempt in record.first_sittings:
        # A year-long course stays under way after the term in which it began.
        goes_on = (
            attempt.outcome == "in_progress"
            and term == reader.catalogue.current_term
            and reader.catalogue.has_begun(attempt.term)
            and attempt.course_id not in record.results_due
        )
        if goes_on or (attempt.term == term and attempt.outcome in ATTENDING):
            found += await classes_of(reader, attempt, term)
    return list(dict.fromkeys(found))


async def taught(reader: Reader, staff_id: str, term: str) -> list[Class]:
    courses = (await reader.courses.taught_by(staff_id)).get(term, {})
    return [
        Class(course_id, (each,), is_taught=True)
        for course_id, sections in courses.items()
        for each in sections
        if staff_id in each.teachers
    ]
