"""Telling a programme's required courses from who takes what."""

import numpy as np
import pandas as pd

# Of the students who got as far as a course while it ran; the rest are exempt or behind.
REQUIRED_SHARE = 0.7
FEWEST_WITNESSES = 5
# A core is clear when it makes up this much of all that is taken.
CLEAR_SHARE = 0.3
# Failing that, the commonest courses make up half of it, if they are this few of all courses.
COMMON_SHARE = 0.35


def uptake(sittings: pd.DataFrame) -> pd.DataFrame:
    """By course: takers, usual_term, and `share` of those who could have taken it.

    `sittings` is one programme's: student and cell (a course) as numbers, study_term and
    `began`, the regular term in which the student's studies began.
    """
    firsts = sittings.drop_duplicates(["student", "cell"])
    by_course = firsts.assign(when=firsts.began + firsts.study_term).groupby("cell")
    courses = by_course.when.agg(takers="size", opened="min", ended="max")
    courses["usual_term"] = by_course.study_term.median().astype(int)

    spans = sittings.groupby("student").agg(
        began=("began", "first"), joined=("study_term", "min"), reached=("study_term", "max")
    )
    kinds = spans.groupby(list(spans)).ngroup()
    paths = spans.groupby(kinds).first()
    usual, opened, ended = (
        courses[[name]].to_numpy() for name in ("usual_term", "opened", "ended")
    )
    due = paths.began.to_numpy() + usual
    could = (paths.joined.to_numpy() <= usual) & (usual <= paths.reached.to_numpy())
    could &= (opened <= due) & (due <= ended)

    course = courses.index.get_indexer(firsts.cell)
    did = np.bincount(course, could[course, kinds[firsts.student]], len(courses))
    witnesses = np.maximum(could @ np.bincount(kinds), min(FEWEST_WITNESSES, len(spans)))
    return courses[["takers", "usual_term"]].assign(share=did / witnesses)


def inferred_core(courses: pd.DataFrame) -> tuple[pd.Index, str]:
    """The core among `courses` (rows of `uptake`), and its basis: inferred, common or all."""
    required = courses[courses.share >= REQUIRED_SHARE]
    if len(required) and required.takers.sum() >= CLEAR_SHARE * courses.takers.sum():
        return required.index, "inferred"
    takers = courses.takers.sort_values(ascending=False)
    common = takers[takers >= takers[2 * takers.cumsum() >= takers.sum()].max()]
    if 0 < len(common) <= COMMON_SHARE * len(courses):
        return common.index, "common"
    return courses.index[:0], "all"
