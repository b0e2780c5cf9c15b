"""The paths that a programme's students take: when each elective is chosen, and after what."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import Flags, Floats, Ints
from engine.rank.documents import Lead
from engine.rank.history import ProgramHistory

STAGES = 12
HALF_LIFE = 2  # years, in which a choice loses half its weight
ESTABLISHED = 0.1  # past this share of the students, more takers earn a course nothing
STEADYING = 3  # imagined takers who did as expected
IMAGINED = 10  # students at every stage, who choose a course half as often as is usual
CHOOSING = 0.2  # of the busiest stage's share of students who take an elective
FEWEST_FOLLOWERS = 5
FEWEST_PAIRS = 20
WEAKEST_RELATION = 0.15
MOST_LEADS = 20


class Paths:
    """`courses` are those that might be suggested."""

    def __init__(self, history: ProgramHistory, courses: Ints, course_count: int) -> None:
        self.history, self.courses, self.course_count = history, courses, course_count
        rows = history.rows
        self.slot = rows.groupby(["student", "order"]).ngroup().to_numpy()
        self.slots = rows.groupby(["student", "order"], as_index=False).study_term.first()
        self.stage = self.slots.study_term.clip(0, STAGES - 1).to_numpy()
        first = rows["first"].to_numpy()
        self.taken = _table(self.slot[first], rows.course[first], len(self.slots), course_count)
        self.chosen = self.taken[:, courses]
        marks = rows[rows.first_mark]
        above = marks.grade - marks.groupby(["course", "order"]).grade.transform("mean")
        self.marks = marks.assign(ability=_mean_of_others(above, marks.student), above=above)

    def timing(self) -> Floats:
        """By course and term of study, from 0 to 1: how usual a choice it is then."""
        order, terms = self.slots.order.to_numpy(), len(self.history.terms)
        weight = 0.5 ** ((order.max(initial=0) - order) / (HALF_LIFE * self.history.terms_a_year))
        every = np.arange(len(order))
        by_stage = _table(self.stage, every, STAGES, len(order), weight)
        by_term = _table(order, every, terms, len(order))
        ran = (by_term @ self.chosen).toarray() > 0
        takers, present = (by_stage @ self.chosen).toarray(), (by_stage @ by_term.T) @ ran
        overall = takers.sum(axis=0) / np.maximum(present.sum(axis=0), 1e-9)
        rate = (takers + IMAGINED * overall / 2) / (present + IMAGINED)
        rate = rate[self._choosing_stages(by_stage)]
        shape = rate / np.maximum(rate.max(axis=0), 1e-9)
        share = np.maximum(rate.max(axis=0), overall * (present > 0).sum(axis=0))
        return np.asarray((shape * np.minimum(self._unbought(share) / ESTABLISHED, 1)).T)

    def _choosing_stages(self, by_stage: sparse.csr_array) -> Ints:
        """For each stage, the nearest at which electives are chosen at all: a first-year's choice
        is judged by the first that others made, and not found unusual whatever it is."""
        stages = np.arange(self.stage.max(initial=0) + 1)
        choosers = by_stage @ (self.chosen.sum(axis=1) > 0)
        share = (choosers / (by_stage.sum(axis=1) + IMAGINED))[stages]
        choosing = stages[share >= CHOOSING * share.max()]
        return np.asarray(choosing[np.abs(stages[:, None] - choosing).argmin(axis=1)])

    def _unbought(self, share: Floats) -> Floats:
        """Takes away the part of each course's following that its lenient marks account for."""
        by_course = (self.marks.grade - self.marks.ability).groupby(self.marks.course)
        level = by_course.mean()[by_course.size() >= FEWEST_PAIRS].reindex(self.courses)
        known = level.notna().to_numpy() & (share > 0)
        if known.sum() < 5 or not level[known].std() > 0:
            return share
        lenience = (level - level.median()).fillna(0).to_numpy()
        slope = np.polyfit(lenience[known], np.log(share[known]), 1)[0]
        return np.asarray(share * np.exp(-max(slope, 0) * np.maximum(lenience, 0)))

    def leads(self, ids: pd.Index) -> dict[str, tuple[Lead, ...]]:
        lifts, relations = dict(self._lifts()), dict(self._relations())
        found = defaultdict(list)
        for pair in sorted(lifts.keys() | relations.keys()):
            course, elective = pair[0], self.courses[pair[1]]
            if course != elective:
                lift, relation = round(lifts.get(pair, 1.0), 2), round(relations.get(pair, 0.0), 2)
                found[ids[course]].append(Lead(ids[elective], lift, relation))
        return {
            course: tuple(sorted(leads, key=lambda x: -x.lift - 10 * x.relation)[:MOST_LEADS])
            for course, leads in found.items()
        }

    def _lifts(self) -> Iterator[tuple[tuple[int, int], float]]:
        """Who went on to the elective within a year, against others in the same term and stage."""
        slots, size = self.slots.reset_index(names="slot"), len(self.slots)
        pairs = slots.merge(slots, on="student", suffixes=("", "_before"))
        gap = pairs.study_term - pairs.study_term_before
        pairs = pairs[(pairs.order > pairs.order_before) & (gap <= self.history.terms_a_year)]
        recent = _table(pairs.slot, pairs.slot_before, size, size) @ self.taken
        peers = pd.factorize(slots.order * STAGES + self.stage)[0]
        group = _table(peers, np.arange(size), peers.max(initial=-1) + 1, size)
        rates = (group @ self.chosen).toarray() / np.bincount(peers)[:, None]
        seen, expected = (recent.T @ self.chosen).toarray(), (group @ recent).T @ rates
        clear = (seen >= FEWEST_FOLLOWERS) & (seen - expected > 2 * np.sqrt(expected))
        yield from _entries((seen + STEADYING) / (expected + STEADYING), clear)

    def _relations(self) -> Iterator[tuple[tuple[int, int], float]]:
        marks = self.marks
        student = pd.factorize(marks.student)[0]
        shape = student.max(initial=-1) + 1, self.course_count
        ability = marks.ability - marks.ability.groupby(marks.course).transform("mean")
        slope = (ability * marks.above).sum() / max((ability**2).sum(), 1e-9)
        own = _table(student, marks.course, *shape, marks.above - slope * ability)
        sat, squares = _table(student, marks.course, *shape), own.power(2)
        both, products, of_one, of_other = (
            (left.T @ right[:, self.courses]).toarray()
            for left, right in ((sat, sat), (own, own), (squares, sat), (sat, squares))
        )
        relation = products / np.sqrt(np.maximum(of_one * of_other, 1e-12))
        clear = (both >= FEWEST_PAIRS) & (relation * np.sqrt(both) > 2.5)
        yield from _entries(relation, clear & (relation >= WEAKEST_RELATION))


def _mean_of_others(values: pd.Series, groups: pd.Series) -> pd.Series:
    grouped = values.groupby(groups)
    return (grouped.transform("sum") - values) / grouped.transform("size")


def _entries(values: Floats, kept: Flags) -> Iterator[tuple[tuple[int, int], float]]:
    for row, column in np.argwhere(kept).tolist():
        yield (row, column), float(values[row, column])


def _table(
    rows: Ints, columns: Ints, height: int, width: int, values: Floats | None = None
) -> sparse.csr_array:
    values = np.ones(len(rows)) if values is None else np.asarray(values)
    return sparse.csr_array((values, (np.asarray(rows), np.asarray(columns))), (height, width))
