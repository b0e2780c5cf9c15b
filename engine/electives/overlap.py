"""The kind of student in whom an elective's effect was seen."""

import numpy as np
import pandas as pd

from engine.arrays import Ints
from engine.electives.choices import Choices
from engine.electives.documents import Takers

UNTYPICAL = 0.1  # of the takers, in stage and again in background
TELLING_ODDS = 2.0  # of having had a course, for takers against their peers
TELLING_ERRORS = 3.0


class Overlap:
    """Only takers with a later core mark count: the evidence is theirs."""

    def __init__(self, choices: Choices, ids: pd.Index) -> None:
        self.choices, self.source_ids, rows = choices, ids[choices.sources], choices.history.rows
        last_mark = rows[rows.core & rows.first_mark].groupby("student").order.max()
        self.slots = np.flatnonzero(choices.order < choices.slots.student.map(last_mark))
        self.chosen = choices.chosen[self.slots].tocsc()
        self.peers_had = choices.among_peers(choices.had)

    def takers(self, column: int) -> Takers:
        slots = self.slots[self.chosen[:, [column]].indices]
        return Takers(*self._stages(slots), *self._background(slots))

    def _stages(self, slots: Ints) -> tuple[int, int | None]:
        """Widened by less than a year, since a course may run in one season. Where no elective is
        seen any earlier or later, the stage says nothing about this one, and that end is open."""
        slack = self.choices.history.terms_a_year - 1
        first, last = self._usual_stages(slots)
        earliest, latest = self._usual_stages(self.slots[self.chosen.indices])
        first, last = first - slack, last + slack
        return first if first > earliest else 0, last if last < latest else None

    def _usual_stages(self, slots: Ints) -> list[int]:
        ends = UNTYPICAL / 2, 1 - UNTYPICAL / 2
        stages = self.choices.slots.study_term.to_numpy()[slots]
        return [int(stage) for stage in np.quantile(stages, ends, method="nearest")]

    def _background(self, slots: Ints) -> tuple[tuple[str, ...], int]:
        """The courses that set the takers apart from their peers, and how many nearly all had."""
        slots = slots[self.choices.had[slots].sum(axis=1) > 0]
        if not len(slots):
            return (), 0
        had, usual = self.choices.had[slots], self.peers_had[self.choices.peers[slots]]
        seen, expected = had.sum(axis=0), usual.sum(axis=0)
        error = np.sqrt((usual * (1 - usual)).sum(axis=0))
        telling = seen * (len(slots) - expected) >= TELLING_ODDS * expected * (len(slots) - seen)
        telling &= seen - expected > TELLING_ERRORS * error + 1e-9
        fewest = int(np.quantile(had @ telling.astype(float), UNTYPICAL, method="lower"))
        return tuple(self.source_ids[telling]) if fewest else (), fewest
