"""Which rules about one course can be shown together without exposing a small group."""

import numpy as np

from engine.arrays import Ints
from engine.small_groups import MIN_GROUP


class Ledger:
    """Admits rules one at a time, and keeps track of what subtraction would leave.

    A reader may know how many took the course, each band's share of them, and how many took any
    earlier course first. Whatever is left of those after the shown counts must be large too.
    """

    def __init__(self, counts: Ints, totals: Ints) -> None:
        """`counts`: takers by earlier course, band there and band here. `totals`: by band here."""
        self.totals = totals
        self._counts = counts
        self._shown: dict[int, set[tuple[int, int]]] = {}
        self._doubled = False

    def admit(self, conditions: list[tuple[int, int]], band: int, students: int, hits: int) -> bool:
        """`conditions` are earlier courses with their bands."""
        if len(conditions) == 1:
            return self._admit_single(*conditions[0], band)
        return self._admit_double(conditions, band, students, hits)

    def _admit_single(self, course: int, condition: int, band: int) -> bool:
        cells = self._shown.get(course, set()) | {(condition, band)}
        if min(self._groups(self._counts[course], cells)) < MIN_GROUP:
            return False
        self._shown[course] = cells
        return True

    def _groups(self, table: Ints, cells: set[tuple[int, int]]) -> list[int]:
        shown = np.zeros_like(table)
        for cell in cells:
            shown[cell] = table[cell]
        rows, columns = sorted({row for row, _ in cells}), sorted({column for _, column in cells})
        students = table[rows].sum()
        others = self.totals.sum() - students
        others_in_band = (self.totals - shown.sum(axis=0))[columns]
        groups = [table[cell] for cell in cells]
        groups += list((table - shown).sum(axis=1)[rows])
        groups += list(others_in_band)
        groups.append(table.sum() - students)
        # Rules that share their conditions and bands in full also give the last corner away.
        groups.append(others - (self.totals - table[rows].sum(axis=0))[columns].sum())
        return groups

    def _admit_double(
        self, conditions: list[tuple[int, int]], band: int, students: int, hits: int
    ) -> bool:
        """One per course: two would overlap in ways that no simple count keeps track of."""
        both = np.array([hits, students - hits])
        groups, rest = [both], _split(self.totals, band) - both
        for course, condition in conditions:
            groups.append(_split(self._counts[course, condition], band) - both)
            rest = rest - groups[-1]
        if self._doubled or np.min([*groups, rest]) < MIN_GROUP:
            return False
        self._doubled = True
        return True


def _split(by_band: Ints, band: int) -> Ints:
    return np.array([by_band[band], by_band.sum() - by_band[band]])
