"""Each student's results, as an audit takes them."""

import numpy as np
import pandas as pd

from engine.academic.retakes import succession
from engine.degree.rules import Holding
from engine.university import University

Holdings = dict[str, tuple[Holding, ...]]


def holdings_of(university: University) -> tuple[Holdings, Holdings]:
    """By student: their results, and their courses under way."""
    attempts, courses = university.attempts, university.courses
    student = university.students.index.get_indexer(attempts.student_id)
    course = courses.index.get_indexer(attempts.course_id)
    rows = attempts[["grade", "counted"]].assign(
        student=student,
        course=course,
        pair=student * len(courses) + course,
        repeatable=courses.repeatable.to_numpy()[course],
        # As in the credits earned: what is not on record is not counted.
        credits=attempts.credits.where(attempts.credits_known | (not university.has_credits), 0),
    )
    best, displaced = succession(rows, attempts.earns_credit, "best")
    earned = np.zeros(len(rows), dtype=bool)
    earned[best] = True
    earned[displaced[displaced >= 0]] = False
    results = rows.assign(earned=earned)[earned | rows.counted]

    # A registration for a later term is not yet under way.
    terms = university.terms
    reached = terms.index[terms.closed | (terms.term == university.current_term)]
    begun = attempts.order <= reached.to_numpy().max(initial=-1)
    under_way = rows[(attempts.outcome == "in_progress") & begun]
    under_way = under_way[under_way.repeatable | ~under_way.pair.duplicated()]
    under_way = under_way.assign(earned=True, counted=True)
    return _by_student(results, university), _by_student(under_way, university)


def _by_student(rows: pd.DataFrame, university: University) -> Holdings:
    """Equal results are one object, which saves both time and memory."""
    rows = rows.sort_values("student", kind="stable")
    columns = ["course", "credits", "grade", "earned", "counted"]
    same = rows.groupby(columns, dropna=False, sort=False).ngroup()
    names = university.courses.index.tolist()
    distinct = [
        Holding(names[course], credits, None if grade != grade else grade, earned, counted)
        for course, credits, grade, earned, counted in zip(
            *(rows.loc[~same.duplicated(), name].tolist() for name in columns), strict=True
        )
    ]
    holdings = [distinct[place] for place in same.tolist()]
    students, starts = np.unique(rows.student.to_numpy(), return_index=True)
    ids, ends = university.students.index[students].tolist(), [*starts[1:], len(rows)]
    return {id_: tuple(holdings[a:b]) for id_, a, b in zip(ids, starts, ends, strict=False)}
