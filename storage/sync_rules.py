"""What a batch changes in the stored rows. Frames in, frames out."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from storage.exports import cells
from storage.exports.results import Grader
from storage.tables import records as tables
from storage.tables.records import RecordTable

# In a full sync a blank in one of these columns, or a missing row, ends the reach that it gave.
REACH = {"attempts": "teacher_id", "offerings": "teacher_id", "students": "advisor_id"}
# In a full sync these tables keep only the rows that it has.
DROPPED_IF_ABSENT = ("offerings", "staff")


@dataclass(frozen=True)
class Delta:
    table: RecordTable
    written: pd.DataFrame  # added rows, and changed ones as they will be
    replaced: pd.DataFrame  # changed and dropped rows as they were, with `sync`
    added: pd.DataFrame
    changed: int
    dropped: pd.DataFrame
    after: pd.DataFrame  # all the compared rows as they will be


@dataclass(frozen=True)
class Completeness:
    """What a full sync vouches for."""

    columns: Collection[str]
    spared_students: Collection[str]  # those with rows set aside


def compare(
    table: RecordTable,
    stored: pd.DataFrame,
    new: pd.DataFrame,
    grader: Grader,
    full: Completeness | None = None,
) -> Delta:
    """`stored` holds the rows of the terms that `new` covers, if the table has terms."""
    if stored.empty:
        return Delta(table, new, stored, new, 0, stored, new)
    both = cells.stack([stored, new], table.columns)
    group, first = cells.groups([both[name] for name in table.key])
    old_row, new_row = np.full((2, len(first)), -1)
    old_row[group[: len(stored)]] = np.arange(len(stored))
    new_row[group[len(stored) :]] = np.arange(len(stored), len(both))
    was_there, is_given = old_row >= 0, new_row >= 0
    before = both.iloc[np.where(was_there, old_row, new_row)].reset_index(drop=True)
    given = both.iloc[np.where(is_given, new_row, old_row)].reset_index(drop=True)

    after = before.copy()
    for name in table.values:
        after[name] = cells.choose(cells.filled(given[name]), given[name], before[name])
    if table is tables.attempts:
        _keep_results(after, before, given, grader)
    dropped = np.zeros(len(first), dtype=bool)
    if full:
        dropped = _apply_absence(table, after, given, is_given, grader, full)
    changed = np.zeros(len(first), dtype=bool)
    for name in table.values:
        now, then = cells.codes(cells.stack([after, before], [name])[name]).reshape(2, -1)
        changed |= now != then
    changed &= was_there & ~dropped
    return Delta(
        table,
        written=after[changed | ~was_there],
        replaced=stored.iloc[old_row[changed | dropped]],
        added=after[~was_there],
        changed=int(changed.sum()),
        dropped=after[dropped],
        after=after[~dropped],
    )


def with_corrections(
    table: RecordTable,
    rows: pd.DataFrame,
    stored: pd.DataFrame,
    recent: pd.DataFrame | None,
    grader: Grader,
) -> pd.DataFrame:
    """Outdated files still vouch for rows and reach, but the store's values stand over theirs."""
    both = cells.stack([rows, stored], table.key)
    group, _ = cells.groups([both[name] for name in table.key])
    stored = stored[np.isin(group[len(rows) :], group[: len(rows)])]
    if reach := REACH.get(table.name):
        stored = stored.assign(**{reach: cells.constant("", stored.index)})
    for later in (stored, recent):
        if later is not None and not later.empty:
            rows = compare(table, rows, later, grader).after
    return rows


def is_open(attempts: pd.DataFrame, grader: Grader) -> cells.Mask:
    """Rows that hold no result yet."""
    group, pairs = cells.combinations([attempts["grade"], attempts["status"]])
    return np.array([grader.read(*pair).is_open for pair in pairs], dtype=bool)[group]


def programmes_left(students: Delta) -> pd.DataFrame:
    """The programme and class that students had, where a students file now gives another."""
    old = students.replaced.astype(object).set_index("student_id")[["program", "class"]]
    new = students.written.astype(object).set_index("student_id").reindex(old.index)
    left = old.where(new[old.columns].notna() & (old != new[old.columns]), "")
    return left[(left != "").any(axis=1)]


def _keep_results(
    after: pd.DataFrame, before: pd.DataFrame, given: pd.DataFrame, grader: Grader
) -> None:
    """A grade and its flags are replaced together, and a result only by a result."""
    kept = is_open(given, grader) & ~is_open(before, grader)
    for name in ("grade", "status"):
        after[name] = cells.choose(kept, before[name], given[name])
    # A stale roster's credits are not those of the result.
    after["credits"] = cells.choose(
        kept & cells.filled(before["credits"]), before["credits"], after["credits"]
    )


def _apply_absence(
    table: RecordTable,
    after: pd.DataFrame,
    given: pd.DataFrame,
    is_given: cells.Mask,
    grader: Grader,
    full: Completeness,
) -> cells.Mask:
    """Clears the reach that is no longer given. Returns the rows to drop."""
    absent = ~is_given
    if "student_id" in after:
        absent &= ~cells.where(after["student_id"], full.spared_students.__contains__)
    if (reach := REACH.get(table.name, "")) in full.columns:
        ended = absent | (is_given & ~cells.filled(given[reach]))
        after[reach] = cells.choose(ended, cells.constant("", after.index), after[reach])
    if table is tables.attempts:
        return absent & is_open(after, grader)
    return absent & (table.name in DROPPED_IF_ABSENT)
