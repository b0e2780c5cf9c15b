"""All sheets of one sync, as rows of the store's tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from storage.importing.checks.duplicates import Collapsed, collapse
from storage.importing.checks.stray_terms import reject_stray_terms
from storage.importing.file_kinds import FILE_KINDS, TABLE_RULES
from storage.importing.file_kinds.grades import ATTEMPTS
from storage.importing.merging.rules import NOBODY, Absence, TableRules, followed_by
from storage.importing.options import Importing
from storage.importing.parts import Part, Problem
from storage.importing.values import cells
from storage.importing.values.results import Fault, Grader, setting
from storage.importing.values.terms import Calendar
from storage.tables import records as tables
from storage.tables.records import REACH

Share = tuple[Part, pd.DataFrame]  # rows for one table, indexed like the part's frame


@dataclass(frozen=True)
class Batch:
    parts: Sequence[Part]
    tables: dict[str, pd.DataFrame]  # only those that the files speak of; a row per key
    given: dict[str, set[str]]  # the columns that the files have, by table
    notes: Sequence[str]
    # Where some files are outdated, the tables as the other files alone give them.
    recent: dict[str, pd.DataFrame] | None = None

    @property
    def problems(self) -> list[Problem]:
        return [problem for part in self.parts for problem in part.problems]


def assemble(
    parts: Sequence[Part],
    grader: Grader,
    importing: Importing,
    notes: list[str],
    stored_terms: Mapping[str, int] | None = None,
) -> Batch:
    graded = [part for part in parts if ATTEMPTS in FILE_KINDS[part.kind].tables]
    reject_stray_terms(graded, stored_terms or {}, importing, grader)
    labels = _spell_terms_alike(parts, importing)
    calendar = Calendar(labels, importing)
    years = [label for label in labels if calendar.is_whole_year(label)]
    if 0 < len(years) < len(labels):
        line = setting("exports.terms", years[0], '"TERM"')
        notes.append(
            f"{', '.join(years[:5])}: a year without a term is taken as a term of its own, "
            f"before the year's others. If it stands for another term, add {line}."
        )
    found = {tables.terms.name: pd.DataFrame({"term": cells.column(labels)})}
    recent = dict(found)
    given: dict[str, set[str]] = {}
    for table in tables.RECORD_TABLES:
        rules = TABLE_RULES[table.name]
        if shares := [(part, rows) for part in parts for rows in _rows_for(rules, part)]:
            rounds = {
                n: _merged(rules, [s for s in shares if s[0].arrival == n], grader, importing)
                for n in sorted({part.arrival for part, _ in shares})
            }
            found[table.name] = _in_turn(rules, [*rounds.values()], parts, grader)
            if min(rounds) >= 0:
                recent[table.name] = found[table.name]
            elif later := [rows for n, rows in rounds.items() if n >= 0]:
                recent[table.name] = _in_turn(rules, later, parts, grader)
            given[table.name] = {name for _, rows in shares for name in rows}
    return Batch(parts, found, given, notes, recent if any(p.arrival < 0 for p in parts) else None)


def students_set_aside(parts: Sequence[Part]) -> set[str]:
    return {student for part in parts for student in part.faulty_students}


def _spell_terms_alike(parts: Sequence[Part], importing: Importing) -> list[str]:
    columns = [
        (part.frame, name) for part in parts for name in ("term", "end_term") if name in part.frame
    ]
    seen = {label for frame, name in columns for label in cells.distinct(frame[name]) if label}
    calendar = Calendar(seen, importing)
    shortest = {
        calendar.place(label): label
        for label in sorted(seen, key=lambda t: (len(t), t), reverse=True)
    }
    for frame, name in columns:
        frame[name] = cells.recode(
            frame[name], lambda t: shortest[calendar.place(t)] if t in seen else t
        )
    return sorted(shortest.values())


def _rows_for(rules: TableRules, part: Part) -> Iterable[pd.DataFrame]:
    rows_of = FILE_KINDS[part.kind].tables.get(rules)
    return rows_of(part.frame) if rows_of else ()


def _in_turn(
    rules: TableRules, merged: list[pd.DataFrame], parts: Sequence[Part], grader: Grader
) -> pd.DataFrame:
    absence = Absence(spared_students=students_set_aside(parts))
    return reduce(lambda old, new: followed_by(rules, old, new, grader, absence), merged)


def _merged(
    rules: TableRules, shares: list[Share], grader: Grader, importing: Importing
) -> pd.DataFrame:
    table, frames = rules.table, [rows for _, rows in shares]
    if rules.stack:
        stacked = rules.stack(frames, grader, importing)
    else:
        stacked = cells.stack(frames, table.columns)
    collapsed = collapse(stacked, table, rules.strict, importing.duplicates == "last")
    start = 0
    for part, rows in shares:
        span = slice(start, start + len(rows))
        start = span.stop
        if rows is part.frame and rules is next(iter(FILE_KINDS[part.kind].tables)):
            part.repeats += int(collapsed.repeated[span].sum())
        if collapsed.contradicted[span].any():
            fault = _contradiction(rules, stacked, collapsed, span)
            part.reject(part.frame.index.isin(rows.index[collapsed.contradicted[span]]), fault)
    if reach := REACH.get(table.name):
        return _with_blanks_meant(collapsed, frames, reach)
    return collapsed.rows


def _with_blanks_meant(
    collapsed: Collapsed, frames: list[pd.DataFrame], reach: str
) -> pd.DataFrame:
    fills = [reach in frame and cells.filled(frame[reach]).any() for frame in frames]
    rows, kept = collapsed.rows, ~collapsed.contradicted
    meant = np.repeat(np.array(fills), [len(frame) for frame in frames])
    ends = rows.index.isin(collapsed.group[meant & kept]) & ~cells.filled(rows[reach])
    return rows.assign(
        **{reach: cells.choose(ends, cells.constant(NOBODY, rows.index), rows[reach])}
    )


def _contradiction(
    rules: TableRules, stacked: pd.DataFrame, collapsed: Collapsed, span: slice
) -> Fault:
    table = rules.table
    example = span.start + np.flatnonzero(collapsed.contradicted[span])[0]
    rivals = stacked[collapsed.group == collapsed.group[example]]
    key = ", ".join(f'{name} "{rivals[name].iloc[0]}"' for name in table.key if name != "attempt")
    differing = (
        f"{name} " + " and ".join(f'"{text}"' for text in cells.distinct(rivals[name])[:3])
        for name in table.values
        if len(cells.distinct(rivals[name])) > 1
    )
    remedy = "Correct them or, where one row corrects another, sync the newer after the older"
    remedy += rules.conflict_advice
    return Fault(f"conflicting duplicates, such as {key} with {next(differing)}", "", remedy)
