"""Links, rules, order effects, groups and bottlenecks for every programme."""

from collections.abc import Callable
from functools import cache

import pandas as pd

from engine.associations.bottlenecks import find_bottlenecks
from engine.associations.groups import map_courses
from engine.associations.links import find_links, fit_ability
from engine.associations.marks import Marks
from engine.associations.order import order_effects
from engine.associations.results import Associations
from engine.associations.rules import band_numbers, mine_rules
from engine.university import University


def train_associations(
    university: University, *, min_adjusted: float = 0.2, rule_students: int = 10, seed: int = 0
) -> dict[str, Associations]:
    """A programme without a mark in a closed term has no entry."""
    official = _official(university)
    return {
        program: _train(university, program, sittings, official, min_adjusted, rule_students, seed)
        for program, sittings in first_sittings(university).groupby("program")
        if sittings["grade"].notna().any()
    }


def first_sittings(university: University) -> pd.DataFrame:
    """Each student's first result in each course: a retake would hide the fail before it."""
    attempts = university.attempts
    results = attempts.loc[
        attempts["closed"] & attempts["outcome"].isin(["passed", "failed"]),
        ["student_id", "course_id", "order", "attempt", "program", "grade", "outcome"],
    ]
    results = results.sort_values(["order", "attempt"], kind="stable")
    return results.drop_duplicates(["student_id", "course_id"])


def _train(
    university: University,
    program: str,
    sittings: pd.DataFrame,
    official: Callable[[str, str], bool],
    min_adjusted: float,
    rule_students: int,
    seed: int,
) -> Associations:
    marks = Marks(sittings[sittings["grade"].notna()])
    ability = fit_ability(marks)
    links = find_links(marks, ability, min_adjusted, official)
    course_map = map_courses(marks, ability, university.courses, seed)

    results = Marks(sittings)
    failed = (sittings["outcome"] == "failed").to_numpy()[results.source]
    bands = band_numbers(university.scale, results.grade, failed)
    linked = {(link.earlier, link.later) for link in links if link.verdict == "linked"}
    return Associations(
        program=program,
        links=links,
        rules=mine_rules(results, bands, rule_students, linked),
        order_effects=order_effects(marks, ability, links),
        groups=course_map.groups,
        bottlenecks=find_bottlenecks(results, failed, links, official),
        courses=course_map.courses,
        correlations=course_map.correlations,
        usual_terms=_usual_terms(university.curriculum, program, results.course_ids),
    )


def _usual_terms(curriculum: pd.DataFrame, program: str, course_ids: list[str]) -> dict[str, int]:
    rows = curriculum[(curriculum["program"] == program) & curriculum["course_id"].isin(course_ids)]
    terms = rows.set_index("course_id")["usual_term"].dropna()
    return {course_id: int(term) for course_id, term in terms.items()}


def _official(university: University) -> Callable[[str, str], bool]:
    """Whether one course is a listed prerequisite of another, directly or through others."""
    listed = {course_id: need.prerequisites for course_id, need in university.needs.items()}

    @cache
    def required(course_id: str) -> set[str]:
        found, waiting = set[str](), [course_id]
        while waiting:
            new = set(listed.get(waiting.pop(), ())) - found
            found |= new
            waiting += new
        return found

    return lambda earlier, later: earlier != later and earlier in required(later)
