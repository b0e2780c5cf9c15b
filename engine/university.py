"""The one input of every method: a university's records, with the academic rules applied."""

from dataclasses import dataclass

import pandas as pd

from engine.scale import Scale


@dataclass(frozen=True)
class University:
    """Ids and other text are plain strings, "" where unknown; unknown numbers are NaN.

    Every course id is the one that its `same_as` chain ends in.

    attempts: a row per attempt, oldest first.
        student_id, course_id, term, attempt
        order: the position in `terms` of the term in which the attempt began
        closed: its term, and its end term if it has one, is closed
        grade: the mark on `scale`, NaN for a result without one
        outcome: passed, failed, withdrawn, in_progress, no_result or void
        credits, earns_credit
        counted: the mark counts in today's averages under the retake rule
        program, category: the student's programme in that term, and what the course is to it
    students: indexed by student_id. program, cohort, class, active (still studying)
    courses: indexed by course_id. title, credits, program (its owner), repeatable, prerequisites
    curriculum: a row per programme and course. program, course_id, category, inferred,
        usual_term (the regular term of study, from 0, in which it is usually taken)
    terms: indexed by order, up to the coming term at least. term, year (academic), season,
        regular, closed
    offerings: a row per section. term, course_id, section, schedule, rating
    activity: student_id, term, order and the operator's own columns
    standing: a row per student and closed term with a result, oldest first. student_id, term,
        order, program, term_average, average, core_average, credits_earned, percentile,
        peers (how many were ranked together)
    """

    scale: Scale
    attempts: pd.DataFrame
    students: pd.DataFrame
    courses: pd.DataFrame
    curriculum: pd.DataFrame
    terms: pd.DataFrame
    offerings: pd.DataFrame
    activity: pd.DataFrame
    standing: pd.DataFrame
    current_term: str | None
    coming_term: str | None
