"""Each programme's rules and each student's exceptions, from which audits are made on demand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

import pandas as pd

from bot.published.cache import Item
from bot.published.degree import (
    ARRANGEMENTS,
    COURSES,
    NAMES,
    NAMING,
    PROGRAMME,
    REMARKS,
    Arrangements,
)
from bot.published.documents import Findings
from bot.sync.degree_rules import rule_rows
from bot.sync.findings.degrees import about_graduates, about_rules
from bot.sync.frames import rows_of
from bot.sync.inputs import Inputs
from bot.sync.layers import DEGREE_RULES
from engine.academic.university import University
from engine.degree.cells import items
from engine.degree.inference import graduates, inferred_editions
from engine.degree.programmes import catalogue_of, programmes_of, read_rules
from engine.degree.rules import USING_COURSES, Allowance, Degree, Programme
from engine.prerequisites.names import CourseNames
from storage.long_lists import some_of
from storage.records.frames import plain_frame


async def build(inputs: Inputs) -> Iterable[Item]:
    records, university = await inputs.academic()
    people = records.students.set_index("student_id")
    tables = {name: await inputs.table(name) for name in DEGREE_RULES}
    reading = read_rules(rule_rows(tables, inputs.settings.exports), university)
    graduated = graduates(university, people.left_as)
    programmes = programmes_of([*reading.editions, *inferred_editions(university, graduated)])
    stated = {edition.degree.program for edition in reading.editions}
    if len(stated) == 1 and set(university.students.program) == {""}:
        programmes[""] = programmes[min(stated)]  # the grades name no programme, and there is one
    clerk = _Clerk(university, programmes, people.also)
    for row in rows_of(plain_frame(await inputs.table("exceptions")), *_Clerk.COLUMNS):
        clerk.enter(*row)
    remarks = (
        *about_rules(reading, programmes, university),
        *about_graduates(university, graduated, programmes, clerk.arranged),
        *clerk.remarks(),
    )
    names = {
        program: tuple(dict.fromkeys(name for v in programme.versions for name in v.degree.named))
        for program, programme in programmes.items()
    }
    naming = defaultdict(list)
    for program, programme in programmes.items():
        lists = (r for r in programme.newest.rules if r.needs in USING_COURSES and not r.all_but)
        for course in {course for rule in lists for course in rule.courses}:
            naming[course].append(program)
    shared = COURSES.item("", catalogue_of(university)), NAMES.item("", names)
    return chain(
        (*shared, REMARKS.item("", Findings(remarks))),
        NAMING.items({course: tuple(programs) for course, programs in naming.items()}),
        PROGRAMME.items(programmes),
        ARRANGEMENTS.items(clerk.arranged),
    )


class _Clerk:
    """Files each exception under the programme that it is for, and says which have no effect."""

    COLUMNS = ("student_id", "program", "requirement", "action", "course_id")

    def __init__(
        self, university: University, programmes: dict[str, Programme], also: pd.Series
    ) -> None:
        self._programmes = programmes
        self._courses = CourseNames(university.courses.title.to_dict(), university.final_codes)
        students = university.students
        self._students = dict(
            zip(students.index, rows_of(students, "program", "cohort"), strict=True)
        )
        spelt = {name.casefold(): name for name in programmes}
        self.arranged = {
            str(id_): Arrangements(tuple(spelt.get(name.casefold(), name) for name in items(text)))
            for id_, text in also[also != ""].items()
        }
        self._idle: defaultdict[str, list[str]] = defaultdict(list)

    def enter(self, student: str, program: str, name: str, action: str, code: str) -> None:
        if reason := self._file(student, program, name, action, code):
            self._idle[reason].append(f'{student} "{name}" {code}'.strip())

    def remarks(self) -> Iterator[str]:
        for reason, rows in self._idle.items():
            yield f"Exceptions without effect, since {reason}: {some_of(rows)}."
        followed = {name for each in self.arranged.values() for name in each.also}
        if unknown := sorted(followed - self._programmes.keys()):
            yield f"`also` names programmes that have no requirements: {some_of(unknown)}."

    def _file(self, student: str, program: str, name: str, action: str, code: str) -> str | None:
        """Without a programme, it is for the first of theirs that has the requirement."""
        if student not in self._students:
            return "no such student is on record"
        major, cohort = self._students[student]
        arranged = self.arranged.get(student) or Arrangements()
        theirs = [program] if program else [major, *arranged.also]
        degrees = (self._programmes[p].of(cohort) for p in theirs if p in self._programmes)
        found = [
            (degree, rule)
            for degree in degrees
            if degree
            for rule in degree.rules
            if rule.name.casefold() == name.casefold()
        ]
        if not found:
            return "the student's programmes have no such requirement"
        courses = self._courses.find(code) if code else ()
        if code and len(courses) != 1:
            return "no course, or more than one, has that name"
        (degree, rule), course = found[0], "".join(courses)
        if action == "met" and course and rule.needs == "all":
            action = "waive"  # it speaks of that course, and must not clear the whole list
        if action == "waive" and (rule.needs != "all" or course not in rule.courses):
            return "only a course of an `all` list can be waived"
        if action == "count" and rule.needs not in USING_COURSES:
            return "only a requirement that lists courses can count one"
        if action == "count" and rule.needs == "all" and course not in rule.courses:
            return "`count` does not say which course of an `all` list it replaces (waive that)"
        checks = [each for each, other in found[1:] if other.needs == rule.needs == "by_hand"]
        for each in (degree, *checks):
            self._grant(arranged, each, Allowance(rule.name, action, course))  # type: ignore[arg-type]
        self.arranged[student] = arranged
        return None

    def _grant(self, arranged: Arrangements, degree: Degree, allowance: Allowance) -> None:
        earlier = arranged.allowances.get(degree.program, ())
        arranged.allowances[degree.program] = (*earlier, allowance)
