"""Whether students of equal ability do better in a course when another came first."""

import numpy as np
import pandas as pd
from scipy import special

from engine.arrays import totals
from engine.associations.ability import Ability
from engine.associations.marks import Marks, Pairs
from engine.associations.results import Link, OrderEffect
from engine.associations.significance import discoveries
from engine.small_groups import MIN_GROUP

LEAST_GAIN = 0.2  # standard deviations of the course's marks
LEAST_WEIGHT = 0.5  # of the other marks' evidence on ability, on average


def order_effects(
    marks: Marks, ability: Ability, links: tuple[Link, ...]
) -> tuple[OrderEffect, ...]:
    tables = [
        _into(marks, ability, course)
        for course in marks.taken_by(2 * MIN_GROUP)
        if ability.spread[marks.rows(course)[0]] > 0
    ]
    if not tables:
        return ()
    table = pd.concat(tables, ignore_index=True)
    table["mattered"] = discoveries(table["p_value"].to_numpy()) & table["large"]
    ids, listed = marks.course_ids, {(link.earlier, link.later) for link in links}
    return tuple(
        OrderEffect(
            ids[row.first],
            ids[row.second],
            row.in_order,
            row.otherwise,
            round(row.gain, 6),
            row.mattered,
        )
        for row in table.itertuples()
        if (ids[row.first], ids[row.second]) in listed
    )


class _Side:
    """The takers of a course on one side of the comparison, for every other course at once."""

    def __init__(self, marks: Marks, ability: Ability, pairs: Pairs) -> None:
        size, own = len(marks.takers), pairs.takers[pairs.taker]
        self.students = np.bincount(pairs.course, minlength=size)
        evidence, weight = ability.without(own, pairs.other)
        weight = np.maximum(weight, 1e-9)
        self.weight = totals(pairs.course, weight, size) / np.maximum(self.students, 1)
        # Unshrunken ability from the other marks: a shrunken one would leave an abler side ahead.
        beyond = marks.grade[own] / ability.spread[own] - ability.loading[own] * evidence / weight
        trust = weight / (1 + weight)
        total = np.maximum(totals(pairs.course, trust, size), 1e-9)
        self.mean = totals(pairs.course, trust * beyond, size) / total
        error = trust * (beyond - self.mean[pairs.course])
        self.variance = totals(pairs.course, error**2, size) / total**2
        self.variance *= self.students / np.maximum(self.students - 1, 1)
        terms = marks.order.max() + 1
        offering = pairs.course * terms + marks.order[own]
        self.term_shares, self.term_errors = (
            totals(offering, each, size * terms).reshape(size, terms) / total[:, None]
            for each in (trust, error)
        )


def _otherwise(marks: Marks, course: int) -> Pairs:
    """Takers who had the other course in the same term or after.

    A handful from the same term are left out when the reverse order has a count of its own, since
    subtracting it would give theirs.
    """
    pairs = marks.not_before(course)
    together = marks.order[pairs.other] == marks.order[pairs.takers][pairs.taker]
    few = totals(pairs.course, together) < MIN_GROUP
    reverse_shown = totals(pairs.course, ~together) >= MIN_GROUP
    kept = ~(together & (few & reverse_shown)[pairs.course])
    return Pairs(pairs.takers, pairs.taker[kept], pairs.other[kept], pairs.course[kept])


def _into(marks: Marks, ability: Ability, course: int) -> pd.DataFrame:
    spread = ability.spread[marks.rows(course)[0]]
    after = _Side(marks, ability, marks.before(course))
    otherwise = _Side(marks, ability, _otherwise(marks, course))
    fewer = np.minimum(after.students, otherwise.students)
    first = np.flatnonzero(
        (fewer >= MIN_GROUP) & (np.minimum(after.weight, otherwise.weight) >= LEAST_WEIGHT)
    )
    gain = (after.mean - otherwise.mean)[first]
    # The two sides often sat the course in different terms, and terms are marked differently.
    apart = ((after.term_shares - otherwise.term_shares)[first] ** 2).sum(axis=1)
    variance = (after.variance + otherwise.variance)[first] + ability.term_variance * apart
    by_term = ((after.term_errors - otherwise.term_errors)[first] ** 2).sum(axis=1)
    t = np.abs(gain) / np.sqrt(np.maximum(variance, by_term) + 1e-12)
    return pd.DataFrame(
        {
            "first": first,
            "second": course,
            "in_order": after.students[first],
            "otherwise": otherwise.students[first],
            "gain": gain * spread,
            "large": np.abs(gain) >= LEAST_GAIN,
            "p_value": 2 * special.stdtr(fewer[first] - 1, -t),
        }
    )
