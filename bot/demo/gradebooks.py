"""Synthetic gradebooks: whole for the last terms, and up to mid-term for the current one."""

import numpy as np
import pandas as pd

from bot.demo.design import PASS_MARK
from bot.demo.university import SyntheticUniversity

# Name, Chinese name, maximum and weight, in the order of the term.
ITEMS = (
    ("Homework 1", "作业1", 20, 5),
    ("Quiz 1", "测验1", 10, 5),
    ("Homework 2", "作业2", 20, 5),
    ("Homework 3", "作业3", 20, 5),
    ("Midterm", "期中考试", 100, 25),
    ("Homework 4", "作业4", 20, 5),
    ("Quiz 2", "测验2", 10, 5),
    ("Final exam", "期末考试", 100, 45),
)
MIDTERM = 4
PAST_TERMS = 2
LEAVERS_MARK = 45
SEAT = ["student_id", "term", "course_id", "section"]


def gradebooks(
    university: SyntheticUniversity, teacher_id: str, course_id: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tidy file, and that teacher's own sheet, which has a midterm that the file lacks."""
    design = university.design
    terms = [design.term(design.now - back) for back in range(1, PAST_TERMS + 1)]
    past = university.grades[university.grades["term"].isin(terms)]
    seats = pd.concat([past, university.roster.merge(university.truth.current)], ignore_index=True)
    scores = _scores(pd.to_numeric(seats["grade"], errors="coerce").fillna(LEAVERS_MARK))
    is_open = seats["term"] == university.current_term
    scores.loc[is_open, MIDTERM + 1 :] = pd.NA

    names = [item[design.chinese] for item in ITEMS]
    own = seats[is_open & (seats["teacher_id"] == teacher_id) & (seats["course_id"] == course_id)]
    headers = [f"{name} /{item[2]} ({item[3]}%)" for name, item in zip(names, ITEMS, strict=True)]
    sheet = own[["student_id"]].join(scores.set_axis(headers, axis=1))
    sheet = sheet.rename(columns={"student_id": "学号" if design.chinese else "Student ID"})

    is_later = (pd.factorize(seats["course_id"])[0] % 2 == 0) | (seats["course_id"] == course_id)
    scores.loc[is_open & is_later, MIDTERM] = pd.NA
    rows = [
        seats[SEAT].assign(item=names[j], score=scores[j], max_score=most, weight=weight)
        for j, (_, _, most, weight) in enumerate(ITEMS)
    ]
    return pd.concat(rows).sort_index(kind="stable"), sheet


def _scores(grades: "pd.Series[float]") -> pd.DataFrame:
    """Scattered around the course's mark, with the final making up the difference. The lower
    the mark, the more of the small work is never handed in."""
    rng, marks = np.random.default_rng(0), grades.to_numpy()[:, None]
    maxima, weights = (np.array([item[place] for item in ITEMS]) for place in (2, 3))
    shape, is_small = (len(marks), len(ITEMS)), maxima < 100
    form = rng.normal(0, 4, marks.shape)
    shares = (marks + form + 6 * is_small + rng.normal(0, 8 + 3 * is_small, shape)).clip(0, 100)
    missing = is_small & (rng.random(shape) < 0.01 + 0.3 / (1 + np.exp((marks - PASS_MARK) / 4)))
    earned = np.where(missing, 0, shares)[:, :-1] @ weights[:-1]
    shares[:, -1] = ((100 * marks[:, 0] - earned) / weights[-1]).clip(0, 100)
    return pd.DataFrame(np.where(missing, np.nan, (shares * maxima / 100).round())).astype("Int64")
