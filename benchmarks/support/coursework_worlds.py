"""A synthetic university whose grades come of its coursework, and tidy rows for small cases."""

import numpy as np
import pandas as pd

from engine.coursework.gradebook import COLUMNS

# Each is the work of one kind of course in the order of its term: name, weight, noise.
DESIGNS = (
    [("Quiz 1", 5, 14), ("Homework 1", 5, 9), ("Quiz 2", 5, 14), ("Homework 2", 5, 9),
     ("Midterm", 30, 8), ("Homework 3", 5, 9), ("Quiz 3", 5, 14), ("Final", 40, 8)],
    [*((f"Lab {n}", 6, 11) for n in range(1, 11)), ("Exam", 40, 9)],
    [("Essay 1", 15, 9), ("Essay 2", 20, 9), ("Talk", 15, 10), ("Essay 3", 20, 9),
     ("Paper", 30, 8)],
)  # fmt: skip


def tidy(rows, **shared):
    frame = pd.DataFrame(rows).assign(**shared)
    if "position" not in frame:
        frame["position"] = pd.factorize(frame["item"])[0]
    return frame.assign(**{name: blank for name, blank in COLUMNS.items() if name not in frame})


def simulate(seed=0, intake=60, terms=4, curved=False, lasting=0.85):
    """Grades and finished gradebooks. Each term brings an intake, which takes three new
    courses a term for four terms; so a quarter of the enrolments have no transcript.

    A score is ability, the student's fit to the course, a drift through the term, the piece's
    difficulty and noise. Some students skip work, and a few give up. With `curved`, scores run 15
    points lower and each class's totals are moved to its course's usual mean. `lasting` is
    ability's share of the variance of ability and fit.
    """
    random = np.random.default_rng(seed)
    students = intake * (terms + 3)
    ability, slack = (
        random.normal(0, 9.2 * lasting**0.5, students),
        random.normal(-4, 1.2, students),
    )
    joins, ease = np.arange(students) // intake - 3, random.normal(0, 4, 12)
    grades, work = [], []
    for term in range(terms):
        for course in range(12):
            names, weights, noise = map(np.array, zip(*DESIGNS[course % len(DESIGNS)], strict=True))
            who = np.flatnonzero(joins == term - course // 3)
            shape = len(who), len(names)
            level = ability[who, None] + random.normal(0, 9.2 * (1 - lasting) ** 0.5, (len(who), 1))
            level = level + random.normal(0, 4 / len(names) ** 0.5, shape).cumsum(axis=1)
            difficulty = random.normal(0, 5, len(names)) + 4 * (weights < 10) + ease[course]
            score = (
                (76 - 15 * curved + level + difficulty + random.normal(0, noise, shape))
                .clip(1, 100)
                .round()
            )
            odds = slack[who, None] - level / 10 - 2 * (weights >= 30)
            skipped = random.random(shape) < 1 / (1 + np.exp(-odds))
            gave_up = (
                random.random(shape) < 0.1 / len(names) / (1 + np.exp(1 + level / 7))
            ).cumsum(1)
            score[skipped | (gave_up > 0)] = np.nan
            total = np.nan_to_num(score) @ weights / 100
            total = (total + curved * (75 + ease[course] - total.mean())).clip(0, 100).round()
            keys = {"term": f"{2020 + term // 2}-{1 + term % 2}", "course_id": f"C{course}"}
            ids = np.array([f"s{each}" for each in who])
            grades.append(pd.DataFrame({"student_id": ids, "grade": total, **keys}))
            cells = {"student_id": ids.repeat(len(names)), "score": score.ravel()}
            columns = {"item": np.tile(names, len(who)), "weight": np.tile(weights, len(who))}
            work.append(tidy(cells | columns, max_score=100.0, **keys))
    return pd.concat(grades, ignore_index=True), pd.concat(work, ignore_index=True)
