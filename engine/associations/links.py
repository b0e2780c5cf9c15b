"""Ordered course pairs, and which of them are linked beyond general ability."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from engine.associations.ability import Ability, plain_ability, refit
from engine.associations.correlations import adjusted, pearson
from engine.associations.direct import carry_matrix, direct_sources
from engine.associations.marks import Marks
from engine.associations.results import Link
from engine.associations.significance import discoveries

ROUNDS = 3
FEWEST_STUDENTS = 3  # two points always correlate perfectly
MOST_LINKS = 6000  # per programme; past it, the unlinked pairs with the fewest students go
LEAST_DIRECT = 0.1  # the partial correlation that must survive the course's other sources


def fit_ability(marks: Marks) -> Ability:
    """Ability and the links between courses each sharpen the other, so they take turns."""
    ability = plain_ability(marks)
    for _ in range(ROUNDS):
        sources = []
        for course in marks.taken_by(FEWEST_STUDENTS):
            pairs = marks.before(course)
            found = adjusted(marks, ability, pairs)
            sources.append(direct_sources(ability, pairs, found, LEAST_DIRECT))
        ability = refit(marks, ability, carry_matrix(sources, len(marks.grade)))
    return ability


def find_links(
    marks: Marks, ability: Ability, min_adjusted: float, official: Callable[[str, str], bool]
) -> tuple[Link, ...]:
    least = float(np.clip(min_adjusted / 2, 0.01, LEAST_DIRECT))
    tables = [_into(marks, ability, course, least) for course in marks.taken_by(FEWEST_STUDENTS)]
    if not tables:
        return ()
    table = pd.concat(tables, ignore_index=True)
    holds = discoveries(table["p_value"].to_numpy()) & (table["adjusted"] >= min_adjusted)
    table["linked"] = holds & table["direct"]
    table["through"] = table["through"].where(holds, -1)
    table = table.sort_values(["linked", "students"], ascending=False, kind="stable")
    table = table.head(max(MOST_LINKS, table["linked"].sum()))
    table = table.sort_values(["linked", "adjusted"], ascending=False, kind="stable")
    ids = marks.course_ids
    return tuple(
        Link(
            earlier=ids[row.earlier],
            later=ids[row.later],
            students=row.students,
            correlation=round(row.correlation, 6),
            adjusted=None if np.isnan(row.adjusted) else round(row.adjusted, 6),
            verdict="linked" if row.linked else "no_evidence",
            official=official(ids[row.earlier], ids[row.later]),
            through=ids[row.through] if row.through >= 0 else None,
        )
        for row in table.itertuples()
    )


def _into(marks: Marks, ability: Ability, course: int, least: float) -> pd.DataFrame:
    pairs = marks.before(course)
    raw = pearson(marks, pairs)
    found = adjusted(marks, ability, pairs)
    sources = direct_sources(ability, pairs, found, least)
    earlier = np.flatnonzero((found.students >= FEWEST_STUDENTS) & ~np.isnan(raw))
    return pd.DataFrame(
        {
            "earlier": earlier,
            "later": course,
            "students": found.students[earlier],
            "correlation": raw[earlier],
            "adjusted": found.correlation[earlier],
            "p_value": found.p_value[earlier],
            "direct": np.isin(earlier, sources.courses),
            "through": np.array([sources.through.get(each, -1) for each in earlier], np.intp),
        }
    )
