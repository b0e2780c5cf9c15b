"""One sheet on its way into the store, with an account of every row."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from storage.importing.values import cells
from storage.importing.values.results import Fault

LISTED_VALUES = 40  # of one cause in one sheet


@dataclass(frozen=True)
class Problem:
    source: str
    fault: Fault
    rows: Sequence[int]  # as a spreadsheet numbers them

    def __str__(self) -> str:
        shown = ", ".join(map(str, self.rows[:3])) + (", …" if len(self.rows) > 3 else "")
        where = (
            f"row {shown} (1 row)"
            if len(self.rows) == 1
            else f"rows {shown} ({len(self.rows):,} rows)"
        )
        value = f', "{self.fault.value[:60]}"' if self.fault.value else ""
        return f"{self.source}, {where}: {self.fault.cause}{value}. {self.fault.remedy}."


@dataclass
class Part:
    """`frame` holds the tidy fields of the rows still in play, indexed by place in `original`."""

    source: str
    kind: str
    label: str  # the kind, in the words of the report
    mapping: dict[str, str]  # header to field
    unread: list[str]
    original: pd.DataFrame
    rows: cells.Positions
    frame: pd.DataFrame
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    faulty: dict[int, str] = field(default_factory=dict)  # place to cause
    faulty_students: set[str] = field(default_factory=set)
    pinned_terms: set[str] = field(default_factory=set)  # words that a setting gave their year
    shaped: pd.DataFrame | None = None  # `frame` before any row was checked
    origin: str = ""  # the platform that exported a gradebook
    hints: str = ""  # words of a gradebook that may name its course
    unit: str = "rows"
    repeats: int = 0
    arrival: int = 0  # the rows of a later one correct those of an earlier one

    def skip(self, mask: cells.Mask, reason: str) -> None:
        if mask.any():
            self.skipped[reason] += int(mask.sum())
            self.frame = self.frame[~mask]

    def reject(self, mask: cells.Mask, fault: Fault) -> None:
        if mask.any():
            self._report(self.frame.index[mask].to_numpy(), fault)
            self.frame = self.frame[~mask]

    def reject_values(self, values: pd.Series, check: Callable[[str], Fault | None]) -> None:
        faults = {value: check(value) for value in cells.distinct(values) if value}
        self.reject_each(cells.codes(values), [*map(faults.get, cells.categories(values))])

    def reject_each(self, group: cells.Positions, faults: Sequence[Fault | None]) -> None:
        """`faults[group]` is each row's fault, if it has one."""
        different = list(dict.fromkeys(filter(None, faults)))
        if not different:
            return
        numbers = {fault: number for number, fault in enumerate(different)}
        found = np.array([numbers[fault] if fault else -1 for fault in faults])[group]
        places = self.frame.index.to_numpy()
        commonest = np.argsort(-np.bincount(found[found >= 0]), kind="stable")[:LISTED_VALUES]
        for number in commonest:
            self._report(places[found == number], different[number])
        rest = (found >= 0) & ~np.isin(found, commonest)
        self._report(places[rest], Fault("further values like these", "", "Settle those first"))
        self.frame = self.frame[found < 0]

    def _report(self, places: cells.Positions, fault: Fault) -> None:
        if len(places):
            self.problems.append(Problem(self.source, fault, np.unique(self.rows[places]).tolist()))
            self.faulty |= dict.fromkeys(places.tolist(), fault.cause)
            if "student_id" in self.frame:
                self.faulty_students.update(cells.distinct(self.frame["student_id"].loc[places]))

    def lines(self) -> Iterator[str]:
        yield self._account()
        yield from (f"  {note}" for note in self.notes)
        if self.unread:
            yield f"  Columns not read: {', '.join(self.unread)}."

    def _account(self) -> str:
        left_out = Counter({"repeated rows": self.repeats, "set aside": len(self.faulty)})
        left_out += self.skipped
        taken = len(self.frame) - self.repeats
        details = "".join(f"; {reason}: {count:,}" for reason, count in left_out.items())
        read = taken + left_out.total()
        return (
            f"{self.source} ({self.label}): {read:,} {self.unit} read; taken: {taken:,}{details}."
        )
