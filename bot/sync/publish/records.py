"""The catalogue and each student's record, as the chat reads them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from bot.published.documents import (
    Attempt,
    Catalogue,
    CourseEntry,
    Enrolments,
    StudentRecord,
    TermStanding,
)
from bot.sync.publish.frames import last_closed_term, rows_of
from bot.sync.publish.reach import advisors_of
from engine.planning.timetable.offerings import as_written, sections_of
from engine.small_groups import MIN_GROUP
from engine.university import University
from storage.records.loading import Records

RUNS_KEPT = 6


def catalogue(records: Records, university: University, letters: dict[float, str]) -> Catalogue:
    return Catalogue(
        synced_at=records.synced_at,
        scale=university.scale,
        low_is_good=records.scale.low_is_good,
        current_term=university.current_term,
        coming_term=university.coming_term,
        last_closed_term=last_closed_term(university),
        has_credits=university.has_credits,
        courses={entry.course_id: entry for entry in _course_entries(records, university)},
        rank_basis=university.rank_basis,
        terms=tuple(university.terms.term),
        letters=letters,
    )


def _course_entries(records: Records, university: University) -> Iterator[CourseEntry]:
    names: dict[str, set[str]] = defaultdict(set)
    for code, title in rows_of(records.courses, "course_id", "course_title"):
        names[university.final_codes.get(code, code)] |= {code, title}
    offerings, runs = university.offerings, _runs(university)
    ratings = offerings.groupby("course_id").rating.mean().dropna().to_dict()
    sections = sections_of(offerings[offerings.term == university.coming_term])
    courses = university.courses.assign(
        course_id=university.courses.index,
        credits=university.courses.credits.where(university.courses.credits_known),
    )
    for course_id, title, credits in rows_of(courses, "course_id", "title", "credits"):
        yield CourseEntry(
            course_id=course_id,
            title=title,
            credits=credits,
            other_names=tuple(sorted(names[course_id] - {course_id, title, ""})),
            needs=university.needs.get(course_id),
            runs=tuple(runs[course_id][-RUNS_KEPT:]),
            schedule=as_written(sections.get(course_id, ())),
            rating=ratings.get(course_id),
        )


def _runs(university: University) -> dict[str, list[str]]:
    labels, offerings = pd.Index(university.terms.term), university.offerings
    offered = offerings[["course_id"]].assign(order=labels.get_indexer(offerings.term))
    pairs = pd.concat([university.attempts[["course_id", "order"]].drop_duplicates(), offered])
    runs = defaultdict(list)
    for course_id, order in rows_of(pairs.drop_duplicates().sort_values("order"), *pairs.columns):
        runs[course_id].append(labels[order])
    return runs


def students(records: Records, university: University) -> Iterator[StudentRecord]:
    ids = university.students.index
    attempts = _by_student(ids, university.attempts, *Attempt._fields)
    standing = _by_student(ids, _with_safe_ranks(university.standing), *TermStanding._fields)
    people = records.students.set_index("student_id")[["name", "advisor_id", "left_as"]]
    people = university.students.join(people).reset_index()
    columns = ("student_id", "name", "program", "cohort", "active", "advisor_id", "left_as")
    late = university.attempts.query("closed and outcome == 'in_progress'")
    due = late.groupby("student_id").course_id.unique().map(tuple).to_dict()
    for (student_id, name, program, cohort, active, advisors, left_as), terms, taken in zip(
        rows_of(people, *columns), standing, attempts, strict=True
    ):
        yield StudentRecord(
            student_id,
            name,
            program,
            cohort,
            active,
            advisors_of(advisors),
            terms,
            taken,
            left_as,
            due.get(student_id, ()),
        )


def _with_safe_ranks(standing: pd.DataFrame) -> pd.DataFrame:
    """In a small class the rank widens to the cohort; in a small cohort it is withheld."""
    in_class = (standing["class"] != "") & (standing.peers >= MIN_GROUP)
    in_cohort = standing.cohort_peers >= MIN_GROUP
    return standing.assign(
        percentile=standing.percentile.where(in_class, standing.cohort_percentile.where(in_cohort)),
        ranked_in=np.select([in_class, in_cohort], ["class", "cohort"], ""),
    )


def _by_student(ids: pd.Index, frame: pd.DataFrame, *columns: str) -> Iterator[tuple[Any, ...]]:
    """Each student's rows in turn. Plain tuples are quicker, and are stored as named ones are."""
    student = ids.get_indexer(frame.student_id)
    rows = rows_of(frame[list(columns)].iloc[np.argsort(student, kind="stable")], *columns)
    for count in np.bincount(student, minlength=len(ids)).tolist():
        yield tuple(islice(rows, count))


def enrolments(university: University) -> Enrolments:
    attempts = university.attempts.query("not closed or outcome == 'in_progress'")
    firsts = attempts.drop_duplicates(["student_id", "course_id", "term"])
    waiting = firsts[firsts.outcome == "in_progress"]
    return Enrolments(tuple(rows_of(waiting, "student_id", "term", "course_id", "code")))
