"""A programme's course groups, and the heat map that they order."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.associations.ability import Ability
from engine.associations.correlations import pairwise
from engine.associations.marks import SMALLEST_GROUP, Floats, Ints, Marks
from engine.associations.names import name_groups
from engine.associations.results import CourseGroup
from engine.associations.som import CLUSTER_COUNTS, som_clusters, vectors_from

MOST_COURSES = 60
PRIOR_STUDENTS = 30  # a correlation on this many students counts half
APART = 0.3  # how unlike two courses are when nobody takes both, as a correlation


@dataclass(frozen=True)
class CourseMap:
    groups: tuple[CourseGroup, ...]
    courses: tuple[str, ...]
    correlations: tuple[tuple[float | None, ...], ...]


def map_courses(marks: Marks, ability: Ability, titles: Mapping[str, str], seed: int) -> CourseMap:
    """Of the courses that most students take."""
    courses = np.array(
        [c for c in marks.taken_by(SMALLEST_GROUP) if ability.spread[marks.rows(c)[0]] > 0], np.intp
    )
    courses = courses[np.argsort(-marks.takers[courses], kind="stable")[:MOST_COURSES]]
    if not len(courses):
        return CourseMap((), (), ())
    vectors = _vectors(marks, ability, courses)
    members = [courses[each] for each in _members(vectors, som_clusters(vectors, seed))]
    ids = [tuple(marks.course_ids[course] for course in each) for each in members]
    names = name_groups([[titles.get(course) or course for course in each] for each in ids])
    raw, both = pairwise(marks, marks.grade, np.concatenate(members))
    raw[both < SMALLEST_GROUP] = np.nan
    return CourseMap(
        tuple(map(CourseGroup, names, ids)),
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
    similarity = np.nan_to_num(beyond) * both / (both + PRIOR_STUDENTS)
    similarity -= APART * np.maximum(1 - both / by_chance, 0)
    np.fill_diagonal(similarity, 0)
    np.fill_diagonal(similarity, similarity.max(axis=1))
    similarity -= similarity.mean(axis=0)
    similarity -= similarity.mean(axis=1, keepdims=True)
    vectors = vectors_from(similarity, CLUSTER_COUNTS[-1])
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit


def _members(vectors: Floats, labels: Ints) -> list[Ints]:
    """The largest cluster first, each from its centre outwards."""
    clusters = []
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        distance = np.linalg.norm(vectors[rows] - vectors[rows].mean(axis=0), axis=1)
        clusters.append(rows[np.argsort(distance.round(9), kind="stable")])
    return sorted(clusters, key=lambda rows: (-len(rows), rows.min()))
