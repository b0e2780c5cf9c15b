"""Checks plans against the tidy frames alone, sharing no code with the planner."""

import re
from collections import defaultdict
from itertools import combinations, product


class Registrar:
    """`grades` holds the open term too, with blank grades. Terms are like 2026-1, two a year."""

    def __init__(self, grades, students, courses, offerings, coming, pass_mark=60):
        self.courses = courses.set_index("course_id").to_dict("index")
        self.sections = defaultdict(list)
        for row in offerings[offerings.term == coming].itertuples():
            self.sections[row.course_id].append(
                re.findall(r"(\w+) ([\d:]+)-([\d:]+)", row.schedule)
            )
        grades = grades.astype({"student_id": "str"})
        waiting = grades.grade.isna() & (grades.term.map(_count) == _count(coming) - 1)
        done = grades[waiting | (grades.grade >= pass_mark)]
        self.done = done.groupby("student_id").course_id.agg(set).to_dict()
        students = students.astype({"student_id": "str"}).set_index("student_id")
        self.program, began = students.program.to_dict(), 2 * students.cohort.astype(int)
        self.stage = (_count(coming) - began).to_dict()
        firsts = grades.sort_values("term").drop_duplicates(["student_id", "course_id"])
        firsts = firsts.assign(
            stage=firsts.term.map(_count) - firsts.student_id.map(began),
            program=firsts.student_id.map(self.program),
        )
        self.planned = firsts.groupby(["program", "course_id"]).stage.min().to_dict()

    def required(self, student):
        """This term's required courses, and earlier ones that are outstanding and can be taken."""
        done, stage = self.done.get(student, set()), self.stage[student]
        return [
            course
            for (program, course), planned in self.planned.items()
            if program == self.program[student]
            and self.courses[course]["category"] in ("core", "general")
            and course in self.sections
            and course not in done
            and (planned == stage or (planned < stage and self._qualified(course, done)))
        ]

    def electives(self, student):
        return [
            course
            for course, row in self.courses.items()
            if row["category"] == "elective" and row["program"] == self.program[student]
        ]

    def allows(self, student, bundle, required, credits=float("inf")):
        done = self.done.get(student, set())
        if any(c in done or c not in self.sections or not self._qualified(c, done) for c in bundle):
            return False
        if sum(self.courses[course]["credits"] for course in (*bundle, *required)) > credits:
            return False
        # Required courses that clash among themselves are no fault of the plan's.
        return any(
            not any(_overlap(a, b) for a, b in combinations(chosen, 2))
            and all(
                any(not any(_overlap(s, c) for c in chosen) for s in self.sections[course])
                for course in required
            )
            for chosen in product(*(self.sections[course] for course in bundle))
        )

    def _qualified(self, course, done):
        text = self.courses[course]["prerequisites"] or "True"
        return eval(re.sub(r"[A-Z]+\d+", lambda code: str(code[0] in done), text))


def _count(term):
    year, season = term.split("-")
    return 2 * int(year) + int(season) - 1


def _overlap(one, other):
    return any(
        day == other_day and start < other_end and other_start < end
        for day, start, end in one
        for other_day, other_start, other_end in other
    )
