"""A programme's course groups, and the heat map that they order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.arrays import Floats, Ints
from engine.associations.ability import Ability
from engine.associations.correlations import pairwise
from engine.associations.marks import Marks
from engine.associations.names import name_groups
from engine.associations.results import CourseGroup
from engine.associations.som import CLUSTER_COUNTS, som_clusters, vectors_from
from engine.small_groups import MIN_GROUP

MOST_COURSES = 60
PRIOR_STUDENTS = 30  # a correlation on this many students counts half
TIMING = 0.75  # the share of the timetable's pull that is taken out; a subject may fill a term
APART = 0.3  # how unlike two courses are when nobody takes both, as a correlation


@dataclass(frozen=True)
class CourseMap:
    groups: tuple[CourseGroup, ...]
    courses: tuple[str, ...]
    correlations: tuple[tuple[float | None, ...], ...]


def map_courses(marks: Marks, ability: Ability, catalogue: pd.DataFrame, seed: int) -> CourseMap:
    """Of the courses that most students take. `catalogue` has every course's title and credits."""
    courses = np.array(
        [c for c in marks.taken_by(MIN_GROUP) if ability.spread[marks.rows(c)[0]] > 0], np.intp
    )
    courses = courses[np.argsort(-marks.takers[courses], kind="stable")[:MOST_COURSES]]
    if not len(courses):
        return CourseMap((), (), ())
    vectors = _vectors(marks, ability, courses)
    listed = catalogue.loc[[marks.course_ids[course] for course in courses]]
    credits = listed["credits"].fillna(listed["credits"].mean()).fillna(1).to_numpy(np.float64)
    members = _members(vectors, som_clusters(vectors, seed), credits * marks.takers[courses])
    ids = [tuple(listed.index[rows]) for rows in members]
    titles = [[listed.at[course, "title"] or course for course in each] for each in ids]
    raw, both = pairwise(marks, marks.grade, courses[np.concatenate(members)])
    raw[both < MIN_GROUP] = np.nan
    return CourseMap(
        tuple(map(CourseGroup, name_groups(titles), ids)),
        tuple(course for each in ids for course in each),
        tuple(tuple(None if np.isnan(r) else round(r, 3) for r in row) for row in raw.tolist()),
    )


def _vectors(marks: Marks, ability: Ability, courses: Ints) -> Floats:
    """Courses are alike when marks agree beyond ability, and unlike when their students differ.

    Raw marks would only sort courses by how closely they follow general ability.
    """
    beyond, both = pairwise(marks, ability.residual, courses)
    takers = both.diagonal()
    by_chance = np.outer(takers, takers) / (marks.student.max() + 1)
    trust = both / (both + PRIOR_STUDENTS)
    similarity = _beyond_timing(np.nan_to_num(beyond), trust, _terms_apart(marks, courses)) * trust
    similarity -= APART * np.maximum(1 - both / by_chance, 0)
    np.fill_diagonal(similarity, 0)
    np.fill_diagonal(similarity, similarity.max(axis=1))
    similarity -= similarity.mean(axis=0)
    similarity -= similarity.mean(axis=1, keepdims=True)
    vectors = vectors_from(similarity, CLUSTER_COUNTS[-1])
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit


def _terms_apart(marks: Marks, courses: Ints) -> Ints:
    started = marks.order[np.searchsorted(marks.student, marks.student)]
    usual = np.array([np.median((marks.order - started)[marks.rows(c)]) for c in courses], np.intp)
    return np.asarray(np.abs(usual[:, None] - usual))


def _beyond_timing(beyond: Floats, trust: Floats, apart: Ints) -> Floats:
    """A good term lifts all of its courses, which would otherwise be grouped by the timetable."""
    timing = np.stack([np.ones_like(beyond), apart == 0, apart], axis=-1)
    pairs = np.triu_indices(len(beyond), 1)
    weight = trust[pairs]
    usual = np.linalg.lstsq(timing[pairs] * weight[:, None], beyond[pairs] * weight)[0]
    return np.asarray(beyond - TIMING * timing @ usual)


def _members(vectors: Floats, labels: Ints, size: Floats) -> list[Ints]:
    """The largest cluster first. In each, large central courses come before a brief induction."""
    clusters = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        central = np.maximum(vectors[rows] @ vectors[rows].mean(axis=0), 1e-3).round(9)
        clusters.append(rows[np.argsort(-central * size[rows], kind="stable")])
    return sorted(clusters, key=lambda rows: (-len(rows), rows.min()))
