"""What was planted in a synthetic university, for judging what the methods find."""

from dataclasses import dataclass
from itertools import permutations

import pandas as pd

from bot.demo.curriculum import Course, Program


@dataclass(frozen=True)
class Truth:
    """electives: program, course_id, kind, effect (points on each later core course).
        Only the kinds helpful and harmful have an effect. The others differ in who takes them:
        able, after_good_term, after_bad_term, lenient (also marked higher), popular, plain.
    related: program, earlier, later, relation, official (a listed prerequisite). The relation is
        link (planted), indirect (through a chain of links) or subject (only a shared aptitude,
        which is weaker; listed both ways where either course can come first).
        Other pairs share general ability alone.
    students: student_id, ability (at entry, in points)
    current: student_id, course_id, expected, grade: how the open term will end (NaN: withdrawn)
    """

    electives: pd.DataFrame
    related: pd.DataFrame
    students: pd.DataFrame
    current: pd.DataFrame


def planted_electives(program: Program) -> pd.DataFrame:
    rows = [(program.name, c.course_id, c.kind, c.effect) for c in program.courses if c.kind]
    return pd.DataFrame(rows, columns=["program", "course_id", "kind", "effect"])


def planted_relations(program: Program, *, links: bool, subjects: bool) -> pd.DataFrame:
    parents = {course.course_id: course.builds_on for course in program.courses}

    def root(course_id: str) -> str:
        return root(parents[course_id]) if parents[course_id] else course_id

    def relation(earlier: Course, later: Course) -> str:
        if links and later.builds_on == earlier.course_id:
            return "link"
        if links and root(earlier.course_id) == root(later.course_id):
            return "indirect"
        return "subject" if subjects and earlier.subject == later.subject else ""

    rows = [
        (program.name, a.course_id, b.course_id, how, a.course_id in b.prerequisites.split())
        for a, b in permutations(program.courses, 2)
        if (a.term <= b.term or b.category == "elective") and (how := relation(a, b))
    ]
    return pd.DataFrame(rows, columns=["program", "earlier", "later", "relation", "official"])
