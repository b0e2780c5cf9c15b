"""Synthetic transcripts with a known truth: C2a builds on C0a, and C1b is a hard course."""

import numpy as np
import pandas as pd

from benchmarks.support.universities import university_from
from engine.train_forecasts import train_forecasts

TERMS = [f"{year}-{season}" for year in range(2020, 2024) for season in (1, 2)]
NOW = TERMS[-1]


def transcripts(students=30, seed=0, diligence=0.0):
    """A cohort starts each term and takes three courses for four terms. `NOW` has its marks too.

    The `visits` of a term raise the next term's marks by `diligence` points per deviation.
    """
    random, rows = np.random.default_rng(seed), []
    for start in range(len(TERMS)):
        for place in range(students):
            ability, knack, visits = random.normal(0, 8), random.normal(0, 9), random.normal(size=5)
            for step, term in enumerate(TERMS[start : start + 4]):
                for course in (f"C{step}{letter}" for letter in "abc"):
                    own = {"C0a": knack, "C2a": knack, "C1b": -10}.get(course, 0)
                    mark = 72 + ability + own + diligence * visits[step] + random.normal(0, 5)
                    grade = float(np.clip(round(mark), 0, 100))
                    rows.append([f"s{start}-{place}", term, course, grade, visits[step + 1]])
    return pd.DataFrame(rows, columns=["student_id", "term", "course_id", "grade", "visits"])


def opened(grades):
    return grades.assign(grade=grades.grade.mask(grades.term == NOW))


def forecasts(grades, activity=None, **options):
    """The trained models, and a row per enrolment of `NOW` with its true mark."""
    trained = train_forecasts(university_from(opened(grades), activity=activity), **options)
    rows = pd.DataFrame(
        vars(forecast) | {"student_id": student_id}
        for student_id, own in trained.enrolments.items()
        for forecast in own
    ).rename(columns={"grade": "forecast"})
    return trained, rows.merge(grades, on=["student_id", "term", "course_id"])


def rmse(rows):
    return float(np.sqrt(((rows.forecast - rows.grade) ** 2).mean()))
