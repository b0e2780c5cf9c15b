"""All sheets of one sync, as rows of the store's tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from storage.importing.checks.duplicates import Collapsed, collapse, number_attempts
from storage.importing.checks.stray_terms import reject_stray_terms
from storage.importing.columns.shaping import OTHER
from storage.importing.options import Importing
from storage.importing.parts import Part, Problem
from storage.importing.values import cells
from storage.importing.values.results import Fault, Grader, setting
from storage.importing.values.terms import Calendar
from storage.sync.rules import NOBODY, Absence, followed_by
from storage.tables import records as tables
from storage.tables.records import REACH, RecordTable

STRICT = {
    "attempts": ("credits",),
    "students": ("name", "program", "cohort", "class", "status"),
    "courses": ("credits", *tables.REQUISITES, "same_as", "repeatable"),
    "offerings": tables.REQUISITES,
    "course_programs": ("category",),
    "activity": ("value",),
}
EXTRA_SITTINGS = {"resit_grade": "2", "retake_grade": "3"}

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
    reject_stray_terms(parts, stored_terms or {}, importing, grader)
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
        if shares := [(part, rows) for part in parts for rows in _rows_for(table, part)]:
            rounds = {
                n: _merged(table, [s for s in shares if s[0].arrival == n], grader, importing)
                for n in sorted({part.arrival for part, _ in shares})
            }
            found[table.name] = _in_turn(table, [*rounds.values()], parts, grader)
            if min(rounds) >= 0:
                recent[table.name] = found[table.name]
            elif later := [rows for n, rows in rounds.items() if n >= 0]:
                recent[table.name] = _in_turn(table, later, parts, grader)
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


def _rows_for(table: RecordTable, part: Part) -> Iterator[pd.DataFrame]:
    frame = part.frame
    kind = "grades" if part.kind == "wide" else part.kind
    says_something = bool({*table.values} & {*frame})
    match table.name, kind:
        case "attempts", "grades":
            yield frame
            for field, attempt in EXTRA_SITTINGS.items():
                if field in frame:
                    rows = frame[cells.filled(frame[field])].drop(columns="status", errors="ignore")
                    yield rows.assign(
                        grade=rows[field], attempt=cells.constant(attempt, rows.index)
                    )
        case "students", "students":
            yield _latest_term_only(frame) if "term" in frame else frame
        case ("student_traits", "students") | ("activity", "activity"):
            yield from _other_columns(frame, table)
        case ("student_terms", _) | ("course_terms", _):
            if {*table.key} <= {*frame} and says_something:
                yield frame
        case (
            ("courses" | "course_programs", "courses")
            | ("offerings", "offerings")
            | ("staff", "staff")
        ):
            if table is not tables.course_programs or {"program", "category"} & {*frame}:
                yield frame


def _latest_term_only(frame: pd.DataFrame) -> pd.DataFrame:
    """A list of students by term says who they are now in their latest row."""
    calendar = Calendar(cells.distinct(frame["term"]), Importing())
    order = sorted(cells.categories(frame["term"]), key=lambda t: calendar.place(t) or (0, 0))
    when = pd.Series(cells.lookup(frame["term"], order.index, int))
    return frame[
        (when == when.groupby(cells.codes(frame["student_id"])).transform("max")).to_numpy()
    ]


def _other_columns(frame: pd.DataFrame, table: RecordTable) -> Iterator[pd.DataFrame]:
    *key, label = table.key
    for name in (name for name in frame if name.startswith(OTHER)):
        rows = frame.loc[cells.filled(frame[name]), [*key, name]].rename(columns={name: "value"})
        yield rows.assign(**{label: cells.constant(name.removeprefix(OTHER), rows.index)})


def _in_turn(
    table: RecordTable, merged: list[pd.DataFrame], parts: Sequence[Part], grader: Grader
) -> pd.DataFrame:
    absence = Absence(spared_students=students_set_aside(parts))
    return reduce(lambda old, new: followed_by(table, old, new, grader, absence), merged)


def _merged(
    table: RecordTable, shares: list[Share], grader: Grader, importing: Importing
) -> pd.DataFrame:
    frames = [rows for _, rows in shares]
    if table is tables.attempts:
        stacked = cells.stack(frames, (*table.columns, "try_number"))
        stacked = number_attempts(stacked, grader, importing.duplicates)
    else:
        stacked = cells.stack(frames, table.columns)
    collapsed = collapse(stacked, table, STRICT.get(table.name, ()), importing.duplicates == "last")
    start = 0
    for part, rows in shares:
        span = slice(start, start + len(rows))
        start = span.stop
        if rows is part.frame and table.name in ("attempts", part.kind):
            part.repeats += int(collapsed.repeated[span].sum())
        if collapsed.contradicted[span].any():
            fault = _contradiction(table, stacked, collapsed, span)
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
    table: RecordTable, stacked: pd.DataFrame, collapsed: Collapsed, span: slice
) -> Fault:
    example = span.start + np.flatnonzero(collapsed.contradicted[span])[0]
    rivals = stacked[collapsed.group == collapsed.group[example]]
    key = ", ".join(f'{name} "{rivals[name].iloc[0]}"' for name in table.key if name != "attempt")
    differing = (
        f"{name} " + " and ".join(f'"{text}"' for text in cells.distinct(rivals[name])[:3])
        for name in table.values
        if len(cells.distinct(rivals[name])) > 1
    )
    remedy = "Correct them or, where one row corrects another, sync the newer after the older"
    if table is tables.attempts:
        remedy += '; if they are resits, add an attempt column or set `duplicates = "resits"`'
        remedy += " under [exports]"
    if table is tables.activity:
        remedy += "; if these are grades, name the course and grade under [exports.columns]"
    return Fault(f"conflicting duplicates, such as {key} with {next(differing)}", "", remedy)
