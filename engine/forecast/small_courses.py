"""Keeps forecasts from telling how a course's few past takers did."""

from dataclasses import replace
from statistics import fmean, median

import pandas as pd

from engine.forecast.unenrolled import CourseOutlook
from engine.small_groups import MIN_GROUP


def courses_with_a_crowd(marks: pd.DataFrame) -> set[str]:
    """Any other course is forecast as if it had never run."""
    takers = marks.groupby("course_id").student_id.nunique()
    return set(takers.index[takers >= MIN_GROUP])


def without_small_courses(
    outlooks: dict[str, CourseOutlook], with_a_crowd: set[str]
) -> dict[str, CourseOutlook]:
    """Anyone may ask about any course, so one with few takers is forecast as an unknown one."""
    variance = median(each.variance for each in outlooks.values())
    variance += fmean(each.difficulty**2 for each in outlooks.values())

    def unknown(course: CourseOutlook) -> CourseOutlook:
        usual = course.level - course.difficulty
        return replace(course, level=usual, average=usual, difficulty=0, marks=0, variance=variance)

    return {id_: each if id_ in with_a_crowd else unknown(each) for id_, each in outlooks.items()}
