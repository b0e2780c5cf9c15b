"""What is on offer, what each programme leaves to choice, and where each student stands."""

from dataclasses import dataclass

import numpy as np

from engine.academic.university import University
from engine.planning.catalogue import read_courses
from engine.planning.documents import Offer, Program, StudentPosition
from engine.planning.history import histories, numbered
from engine.planning.loads import full_load
from engine.planning.positions import Positions

LARGE = 0.9  # the quantile that makes a large elective


@dataclass(frozen=True)
class Facts:
    offer: Offer
    programs: dict[str, Program]
    positions: dict[str, StudentPosition]


def read_facts(university: University) -> Facts:
    rows, curriculum = numbered(university), university.curriculum
    courses = read_courses(university, rows)
    bound = set(curriculum.course_id[~curriculum.category.isin(["elective", "free"])])
    open_to_all = sorted(id_ for id_, each in courses.items() if each.offered and id_ not in bound)
    facts = Facts(Offer(courses, tuple(open_to_all)), {}, {})
    students = Positions(university, rows, courses)
    for history in histories(university, rows):
        own, outside = (tuple(university.courses.index[c]) for c in history.optional_courses())
        sizes = [courses[course].credits for course in own] or [0.0]
        large = float(np.quantile(sizes, LARGE, method="higher"))
        facts.programs[history.program] = Program(own, outside, full_load(history), large)
        facts.positions.update(students.of(history))
    return facts
