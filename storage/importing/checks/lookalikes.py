"""Rows that would be one attempt, though a title or an unread column tells them apart."""

import numpy as np
import pandas as pd

from storage.importing.checks.duplicates import ENROLMENT
from storage.importing.columns.mapping import COURSE, counts_rows
from storage.importing.columns.unread import may_matter
from storage.importing.headers import Headers
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import Fault, Grader, setting
from storage.importing.vocabulary import fold, is_listed

# So many sets of rows do not agree by chance, on so many different grades: they are cross-listed.
TELLING_SETS, TELLING_GRADES = 10, 3
TELLING_ROWS = 20  # a column that differs in each of so many only numbers them


def reject_lookalikes(part: Part, importing: Importing, grader: Grader) -> None:
    """Whatever `duplicates` says, since that speaks of rows that are known to be one attempt."""
    frame, headers = part.frame, Headers(importing)
    if frame.empty:
        return
    columns = {
        name: part.original[name].iloc[frame.index]
        for name in part.unread
        if name in part.original and may_matter(name, headers)
        if not (is_listed(name, "number_columns") and counts_rows(part.original[name]))
    }
    titled = [name for name, field in part.mapping.items() if field in ("course_title", "course")]
    if titled and "course_title" in frame:
        columns[titled[-1]] = cells.recode(frame["course_title"], fold)
    if not columns:
        return
    grades = frame.get("grade", cells.constant("", frame.index))
    key = [frame[name] for name in (*ENROLMENT, "attempt", "try_number") if name in frame]
    if len(cells.groups(key)[1]) == len(frame):
        return
    group, _ = cells.groups([*key, _sittings(frame, grades, grader)])
    conflicting = _differs(group, grades)
    apart = {name: _differs(group, column) for name, column in columns.items()}
    for name, column in columns.items():
        if len(cells.distinct(column)) == len(frame) >= TELLING_ROWS:
            apart[name] &= conflicting
    doubted = np.logical_or.reduce([*apart.values()])
    names = sorted((n for n in apart if apart[n].any()), key=lambda name: -apart[name].sum())
    if not names:
        return
    listed = ", ".join(f'"{name}"' for name in names)
    is_telling = len(np.unique(group[doubted])) >= TELLING_SETS
    is_telling &= len(cells.distinct(grades[doubted])) >= TELLING_GRADES
    if is_telling and not (doubted & conflicting).any():
        part.notes.append(f"Rows that differ in {listed} always agree in grade, so are repeats.")
        return
    cause = f"rows of one student, term and course that differ in {listed}"
    part.reject(doubted, Fault(cause, "", _remedy(part, names[0])))


def _sittings(frame: pd.DataFrame, grades: pd.Series, grader: Grader) -> pd.Series:
    """A flagged resit, a voided mark or an enrolment is known not to be the result beside it."""

    def sitting(grade: str, status: str = "") -> str:
        result = grader.read(grade, status)
        return result.sitting + ("" if result.outcome in ("passed", "failed") else result.outcome)

    return cells.combine([grades, *([frame["status"]] if "status" in frame else [])], sitting)


def _differs(group: cells.Positions, column: pd.Series) -> cells.Mask:
    """For each row, whether its group holds two values. A blank is none."""
    given, codes = cells.filled(column), cells.codes(column)
    some = np.zeros(group.max() + 1, dtype=codes.dtype)
    some[group[given]] = codes[given]
    return cells.any_in_group(group, given & (codes != some[group]))


def _remedy(part: Part, name: str) -> str:
    named = {header: field for header, field in part.mapping.items() if field in COURSE}
    ids = [h for h, field in named.items() if field in ("course_id", "subject", "number")]
    ids = ids or [*named][:1]
    lines = " and ".join(
        setting("exports.columns", header, '"course_id"') for header in dict.fromkeys([*ids, name])
    )
    if name in part.mapping:
        return (
            "If they are different courses, give each a code of its own, or before the first "
            f"sync add {lines}; if they are one, give it one title"
        )
    return (
        f'If "{name}" names pieces of work, this is coursework: leave the file out. If it tells '
        f"courses apart, add {lines}. If it holds the term, the section, the attempt or a status, "
        'map it to that field; if it says nothing, to "ignore"'
    )
