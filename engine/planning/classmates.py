"""Where each student's rank goes if they and all their classmates get the marks to be expected."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from engine.arrays import Floats, totals
from engine.planning.documents import SHARES
from engine.planning.history import ProgramHistory

MEMORY = 0.8  # the weight of a student's marks, per term of age
STUDENT_PRIOR, COURSE_PRIOR = 2.0, 5.0  # imagined marks at the average
FORM = 0.1  # the variance of a year's form, against that of one mark
GRID = 80
NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(7)


def rank_paths(history: ProgramHistory) -> dict[int, tuple[float, ...]]:
    """By student ranked in the latest year: the PR change to expect if new marks come to make up
    each of `SHARES` of their core average."""
    ranks = history.ranks.sort_values("order").drop_duplicates("student", keep="last")
    year = history.terms.year
    ranks = ranks[year.to_numpy()[ranks.order] == year.get(ranks.order.max())]
    if ranks.empty:
        return {}
    students = ranks.join(_prospects(history), on="student").dropna(subset="mark")
    paths: dict[int, tuple[float, ...]] = {}
    for _, group in students.groupby("group"):
        paths |= dict(
            zip(group.student, map(tuple, _changes(group).round(2).tolist()), strict=True)
        )
    return paths


def _prospects(history: ProgramHistory) -> pd.DataFrame:
    """By student: the mean core `mark` to expect next year, the `doubt` of it and one mark's
    `noise` (variances), the core `courses` so far, and the `share` of new marks that is usual."""
    rows = history.rows[history.rows.closed & history.rows.grade.notna()]
    student, students = pd.factorize(rows.student)
    course, courses = pd.factorize(rows.course)
    stage = rows.study_term.groupby(student).max().to_numpy()
    weight = MEMORY ** (stage[student] - rows.study_term.to_numpy())
    centred = (rows.grade - rows.grade.mean()).to_numpy()
    evidence = totals(student, weight, len(students)) + STUDENT_PRIOR
    ability = np.zeros(len(students))
    for _ in range(8):
        level = totals(course, centred - ability[student], len(courses))
        level /= totals(course, None, len(courses)) + COURSE_PRIOR
        ability = totals(student, weight * (centred - level[course]), len(students)) / evidence
    noise = float(np.mean((centred - level[course] - ability[student]) ** 2)) + 1e-9

    core = rows.assign(level=level[course])[rows.core]
    counts = core.groupby("study_term").size()
    by_stage = pd.DataFrame({"level": core.groupby("study_term")["level"].sum(), "marks": counts})
    by_stage["each"] = counts / rows.groupby("study_term").student.nunique()
    ahead = sum(
        by_stage.reindex(stage + step).fillna(0).to_numpy()
        for step in range(1, history.terms_a_year + 1)
    )
    levels, marks, usual = np.asarray(ahead).T
    so_far = core.groupby("student").course.nunique().reindex(students).fillna(0).to_numpy()
    columns = {
        "mark": rows.grade.mean() + levels / (marks + COURSE_PRIOR) + ability,
        "doubt": noise * (FORM + 1 / evidence),
        "noise": noise,
        "courses": so_far,
        "share": usual / np.maximum(usual + so_far, 1),
    }
    return pd.DataFrame(columns, students)


def _changes(group: pd.DataFrame) -> Floats:
    """Students by shares. Classmates are taken to carry what is usual at their stage."""
    columns = ["courses", "doubt", "noise", "core_average", "mark"]
    courses, doubt, noise, average, mark = (group[name].to_numpy(float) for name in columns)

    def averages(share: Floats | float) -> tuple[Floats, Floats]:
        new_marks = np.maximum(courses * share / (1 - share), 1)
        spread = share * np.sqrt(doubt + noise / new_marks)
        return average + share * (mark - average), spread + 0.01 * np.sqrt(noise)

    mean, spread = averages(group.share.to_numpy().clip(max=SHARES[-1]))
    grid = np.linspace((mean - 3 * spread).min(), (mean + 3 * spread).max(), GRID)
    below = 100 * ndtr((grid[:, None] - mean) / spread).mean(axis=1)
    now = 100 * (group.core_average.rank().to_numpy() - 0.5) / len(group)
    expected = [
        np.interp(own[:, None] + error[:, None] * NODES, grid, below) @ NODE_WEIGHTS
        for own, error in map(averages, SHARES)
    ]
    return np.asarray(np.column_stack(expected) / NODE_WEIGHTS.sum() - now[:, None])
