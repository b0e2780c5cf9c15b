"""Small programmes, written out or drawn at random."""

import numpy as np
import pandas as pd

from benchmarks.support.universities import PERCENT, university_from
from engine.associations.train import train_associations
from engine.forecast.protocol import History


def term(order):
    return f"{2020 + order // 2}-{order % 2 + 1}"


def grades_of(courses):
    """`courses` maps an id to its term's number (or each student's) and each student's mark."""
    frames = [
        pd.DataFrame(
            {
                "student_id": [f"s{student}" for student in range(len(marks))],
                "term": [term(each) for each in np.broadcast_to(order, len(marks))],
                "course_id": course_id,
                "grade": marks,
            }
        )
        for course_id, (order, marks) in courses.items()
    ]
    return pd.concat(frames).dropna().reset_index(drop=True)


def history_of(courses, target, known):
    """Only the first `known` students have sat `target`; the others are enrolled in it."""
    marks = grades_of(courses).assign(credits=1.0, program="P", category="core")
    marks["order"] = marks["course_id"].map({c: order for c, (order, _) in courses.items()})
    marks = marks.drop(columns="term").sort_values("order", kind="stable")
    coming = (marks["course_id"] == target) & (marks["student_id"].str[1:].astype(int) >= known)
    history = History(PERCENT, marks[~coming], marks[["student_id", "order"]][:0])
    return history, marks[coming].drop(columns="grade").reset_index(drop=True)


def trained(grades, courses=None, **options):
    (found,) = train_associations(university_from(grades, courses=courses), **options).values()
    return found


def link(found, earlier, later):
    return next(k for k in found.links if (k.earlier, k.later) == (earlier, later))


def linked(found):
    return {(k.earlier, k.later) for k in found.links if k.verdict == "linked"}


def crosstab(cells):
    """CALC, then STAT, for as many students as `cells` gives for each pair of marks."""
    marks = np.repeat(list(cells), list(cells.values()), axis=0)
    return grades_of({"CALC": (0, marks[:, 0]), "STAT": (1, marks[:, 1])})


class Cohort:
    """Students of varied ability, with unrelated courses F0, F1... over four terms."""

    def __init__(self, size=600, fillers=8, seed=0):
        self.size, self.rng = size, np.random.default_rng(seed)
        self.ability = self.noise()
        self.courses = {}
        for number in range(fillers):
            self.add(f"F{number}", number % 4)

    def noise(self):
        return self.rng.normal(size=self.size)

    def add(self, course_id, order, extra=0.0, level=74):
        """Gives back the part of the mark that is not ability."""
        own = self.noise() + extra
        self.courses[course_id] = order, (level + 7 * (self.ability + own)).clip(0, 100).round()
        return own

    @property
    def grades(self):
        return grades_of(self.courses)
