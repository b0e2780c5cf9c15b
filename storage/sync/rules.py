"""What a batch changes in the stored rows. Frames in, frames out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from storage.importing.values import cells
from storage.importing.values.results import Grader
from storage.sync import doubts as drop_doubts
from storage.sync import lists
from storage.tables import records as tables
from storage.tables.records import REACH, WITHHELD, RecordTable, ids_in

# On its way to the store: a blank that ends reach, being in a file that fills it for others.
NOBODY = ";"
# In a full sync these tables keep only the rows that it has.
DROPPED_IF_ABSENT = ("offerings", "staff")

# Teachers who have left, by term, course and section; under None, those who left the course.
Departures = Mapping[tuple[str, str, str | None], set[str]]


@dataclass(frozen=True)
class Delta:
    table: RecordTable
    written: pd.DataFrame  # added rows, and changed ones as they will be
    replaced: pd.DataFrame  # changed and dropped rows as they were, with `sync`
    added: pd.DataFrame
    changed: int
    dropped: pd.DataFrame
    after: pd.DataFrame  # all the compared rows as they will be
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Absence:
    """How to read what the newer rows leave out."""

    full: bool = False
    columns: Collection[str] = ()  # that the files have
    spared_students: Collection[str] = ()  # those with rows set aside
    spared_terms: Collection[str] = ()
    departures: Departures | None = None


def for_store(
    table: RecordTable, stored: pd.DataFrame, new: pd.DataFrame, grader: Grader, absence: Absence
) -> Delta:
    """`stored` holds the rows of the terms that `new` covers, if the table has terms."""
    return _compare(table, stored, new, grader, absence, nobody="")


def followed_by(
    table: RecordTable,
    earlier: pd.DataFrame,
    later: pd.DataFrame,
    grader: Grader,
    absence: Absence | None = None,
) -> pd.DataFrame:
    """Two sets of rows as one. Without `absence`, no row is dropped."""
    return _compare(table, earlier, later, grader, absence, nobody=NOBODY).after


def _compare(
    table: RecordTable,
    stored: pd.DataFrame,
    new: pd.DataFrame,
    grader: Grader,
    absence: Absence | None,
    nobody: str,
) -> Delta:
    reach = REACH.get(table.name)
    if stored.empty:
        if reach:
            new = new.assign(**{reach: _spelling_nobody(new[reach], nobody)})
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
    if table is tables.offerings:
        _follow_schedule(after, before, given, absence.columns if absence else ())
    dropped = np.zeros(len(first), dtype=bool)
    notes: tuple[str, ...] = ()
    if absence:
        dropped, notes = _apply_absence(
            table, before, after, given, was_there, is_given, grader, absence
        )
    handed_over = np.zeros(len(first), dtype=bool)
    if reach:
        if absence and absence.departures:
            unsaid = ~(is_given & cells.filled(given[reach]))
            staying = _without(after, absence.departures)
            handed_over = unsaid & (cells.texts(staying) != cells.texts(after[reach]))
            after[reach] = cells.choose(handed_over, staying, after[reach])
        listed_again = is_given & cells.where(after[reach], WITHHELD.__eq__)
        after[reach] = cells.choose(listed_again, given[reach], after[reach])
        after[reach] = _spelling_nobody(after[reach], nobody)
    changed = np.zeros(len(first), dtype=bool)
    for name in table.values:
        now, then = cells.codes(cells.stack([after, before], [name])[name]).reshape(2, -1)
        changed |= now != then
    changed &= was_there & ~dropped
    doubts: list[str] = []
    if absence and (lost := dropped | (changed & ~is_given & absence.full & ~handed_over)).any():
        droppable = was_there & (is_open(after, grader) if table is tables.attempts else True)
        if absence.full:
            doubts += drop_doubts.mass_drops(table.name, before, was_there, droppable, lost)
        if "term" in table.key and not doubts:
            doubts += drop_doubts.cut_short(before, is_given, droppable, dropped)
    return Delta(
        table,
        written=after[changed | ~was_there],
        replaced=stored.iloc[old_row[changed | dropped]],
        added=after[~was_there],
        changed=int(changed.sum()),
        dropped=after[dropped],
        after=after[~dropped],
        notes=notes,
        doubts=tuple(doubts),
    )


def with_corrections(
    table: RecordTable,
    rows: pd.DataFrame,
    stored: pd.DataFrame,
    recent: pd.DataFrame | None,
    grader: Grader,
    absence: Absence,
) -> pd.DataFrame:
    """Outdated files still vouch for rows and reach, but the store's values stand over theirs."""
    both = cells.stack([rows, stored], table.key)
    group, _ = cells.groups([both[name] for name in table.key])
    stored = stored[np.isin(group[len(rows) :], group[: len(rows)])]
    if reach := REACH.get(table.name):
        stored = stored.assign(**{reach: cells.constant("", stored.index)})
    for later, reading in ((stored, None), (recent, absence)):
        if later is not None and not later.empty:
            rows = followed_by(table, rows, later, grader, reading)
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


def _follow_schedule(
    after: pd.DataFrame, before: pd.DataFrame, given: pd.DataFrame, columns: Collection[str]
) -> None:
    """Weeks and rooms describe a schedule, and do not outlast it."""
    timed = cells.filled(given["schedule"])
    moved = timed & (cells.texts(given["schedule"]) != cells.texts(before["schedule"]))
    moved &= cells.filled(before["schedule"])
    for name in ("component", "weeks", "room"):
        stale = timed if name in columns else moved
        if name == "component":  # a lab stays a lab, unless the row held several
            stale = stale & cells.where(before[name], lambda text: ";" in text)
        after[name] = cells.choose(stale, given[name], after[name])


def _apply_absence(
    table: RecordTable,
    before: pd.DataFrame,
    after: pd.DataFrame,
    given: pd.DataFrame,
    was_there: cells.Mask,
    is_given: cells.Mask,
    grader: Grader,
    absence: Absence,
) -> tuple[cells.Mask, tuple[str, ...]]:
    """Clears the reach that is no longer given. Returns the rows to drop, and why."""
    absent = ~is_given
    if "student_id" in after:
        absent &= ~cells.where(after["student_id"], absence.spared_students.__contains__)
    spared = np.zeros_like(absent)
    if absence.spared_terms:
        spared = cells.where(after["term"], absence.spared_terms.__contains__)
    absent &= ~spared
    if absence.full and (reach := REACH.get(table.name, "")) in absence.columns:
        ended = absent | (is_given & ~cells.filled(given[reach]))
        after[reach] = cells.choose(ended, cells.constant("", after.index), after[reach])
    if table is tables.attempts:
        absent &= (waiting := is_open(after, grader))
    elif table.name not in DROPPED_IF_ABSENT:
        absent[:] = False
    if absence.full:
        return absent, ()
    if table is tables.attempts:
        enrolled = is_given & ~spared & is_open(given, grader)
        listing = lists.of_classes(before, after, was_there, enrolled, waiting)
    elif table is tables.offerings:
        listing = lists.of_terms(before, was_there, is_given)
    elif table is tables.staff:
        return lists.ended_duties(before, was_there, is_given)
    else:
        return absent, ()
    absent &= listing.whole
    return absent, tuple(lists.describe(listing, int(absent.sum()), table is tables.attempts))


def _spelling_nobody(named: pd.Series, nobody: str) -> pd.Series:
    return cells.recode(named, lambda text: nobody if text == NOBODY else text)


def _without(rows: pd.DataFrame, departures: Departures) -> pd.Series:
    def staying(term: str, course_id: str, section: str, named: str) -> str:
        gone = departures.get((term, course_id, section or None), set())
        gone = gone | departures.get((term, course_id, ""), set())
        return ";".join(sorted(ids_in(named) - gone)) if gone & ids_in(named) else named

    return cells.combine([rows[n] for n in ("term", "course_id", "section", "teacher_id")], staying)
