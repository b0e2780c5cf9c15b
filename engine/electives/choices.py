"""What a programme's students chose in each term, and what they had taken by then."""

import numpy as np
import pandas as pd
from scipy import sparse

from engine.arrays import Floats, Ints
from engine.planning.history import ProgramHistory, fading

STAGES = 12

FEWEST_FOLLOWERS = 5
MOST_SOURCES = 600


class Choices:
    """A row for each term of each student. No mark enters here.

    `chosen` and `done` have a column for each of `courses`, those that might be suggested.
    The other tables have one for each of `sources`, the courses that enough students took.
    `lately` is `had` with older courses faded, and each row scaled to length 1.
    """

    def __init__(self, history: ProgramHistory, courses: Ints) -> None:
        self.history, self.courses, rows = history, courses, history.rows
        by_slot = rows.groupby(["student", "order"], as_index=False)
        self.slots = by_slot.study_term.first()
        self.order: Ints = self.slots.order.to_numpy(np.intp)
        self.stage: Ints = self.slots.study_term.clip(0, STAGES - 1).to_numpy(np.intp)
        firsts = rows.assign(slot=by_slot.ngroup())[rows["first"]]
        takers = firsts.course.value_counts().sort_index()
        self.sources: Ints = np.sort(
            takers[takers >= FEWEST_FOLLOWERS].nlargest(MOST_SOURCES).index.to_numpy(np.intp)
        )
        size = len(self.slots)
        self.chosen, self.taken = (
            by_course(firsts.slot.to_numpy(), firsts.course, size, each)
            for each in (courses, self.sources)
        )
        slots = self.slots.reset_index(names="slot")
        pairs = slots.merge(slots, on="student", suffixes=("", "_before"))
        pairs = pairs[pairs.order > pairs.order_before]
        place = pairs.slot.to_numpy(), pairs.slot_before.to_numpy()
        earlier = table(*place, size, size)
        self.had, self.done = earlier @ self.taken, earlier @ self.chosen
        near = pairs.study_term - pairs.study_term_before <= history.terms_a_year
        self.within_a_year = table(*place, size, size, near.to_numpy(float)) @ self.taken
        weights = fading(pairs.study_term_before, pairs.slot, history.terms_a_year)
        lately = table(*place, size, size, weights.to_numpy()) @ self.taken
        length = np.sqrt(lately.power(2).sum(axis=1))
        self.lately = scaled(lately, 1 / np.maximum(length, 1e-9))
        self.peers: Ints = pd.factorize(self.order * STAGES + self.stage)[0]
        self.by_peers = table(self.peers, np.arange(size), self.peers.max(initial=-1) + 1, size)

    def among_peers(self, values: sparse.csr_array) -> Floats:
        """The mean in each group of peers: the students in one term at one stage."""
        return np.asarray((self.by_peers @ values).toarray() / np.bincount(self.peers)[:, None])


def by_course(
    rows: Ints, course: pd.Series, height: int, columns: Ints, values: Floats | None = None
) -> sparse.csr_array:
    """Courses that are not among `columns` are left out."""
    column = pd.Index(columns).get_indexer(course)
    kept = column >= 0
    values = None if values is None else values[kept]
    return table(rows[kept], column[kept], height, len(columns), values)


def table(
    rows: Ints, columns: Ints, height: int, width: int, values: Floats | None = None
) -> sparse.csr_array:
    values = np.ones(len(rows)) if values is None else values
    return sparse.csr_array((values, (rows, columns)), (height, width), dtype=float)


def scaled(rows: sparse.csr_array, factors: Floats) -> sparse.csr_array:
    return sparse.csr_array(rows.multiply(factors[:, None]))
