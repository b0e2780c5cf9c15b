"""A row for each student, or for each student and term."""

from dataclasses import replace
from functools import partial

import pandas as pd

from storage.importing.columns.layout import Clues, Layout
from storage.importing.columns.others import keep_others, other_columns
from storage.importing.file_kinds.by_term import BY_TERM
from storage.importing.file_kinds.kind import ACCOUNTS, PERSON, FileKind, Reading
from storage.importing.formats.sheets import Sheet
from storage.importing.merging.rules import Comparison, TableRules
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.fields import student_status_of
from storage.importing.values.results import Fault, setting
from storage.importing.values.terms import Calendar
from storage.tables import records as tables


def _lay_out(clues: Clues, layout: Layout) -> Layout:
    if "term" not in layout.fields:
        layout.fields.pop("year", None)
    kept = [p for p in clues.spare(layout) if clues.importing.keeps(clues.sheet.names[p])]
    return replace(layout, others=kept)


def _mention_unread(part: Part, sheet: Sheet, layout: Layout, importing: Importing) -> None:
    if part.unread:
        part.notes.append("A column is kept only if `keep_columns` under [exports] names it.")


def _check_student_status(importing: Importing, text: str) -> Fault | None:
    if student_status_of(text, importing):
        return None
    line = setting("exports.student_statuses", text, '"MEANING"')
    remedy = f"Add {line}, with active or left"
    return Fault("an unknown status", text, remedy, "exports.student_statuses")


def _latest_term_only(frame: pd.DataFrame) -> pd.DataFrame:
    """A list of students by term says who they are now in their latest row."""
    calendar = Calendar(cells.distinct(frame["term"]), Importing())
    order = sorted(cells.categories(frame["term"]), key=lambda t: calendar.place(t) or (0, 0))
    when = pd.Series(cells.lookup(frame["term"], order.index, int))
    return frame[
        (when == when.groupby(cells.codes(frame["student_id"])).transform("max")).to_numpy()
    ]


def _end_minors(rows: Comparison) -> None:
    """In a file that has the column, a blank means no further programme."""
    if "also" in rows.absence.columns:
        rows.after["also"] = cells.choose(rows.is_given, rows.given["also"], rows.before["also"])


STUDENTS = TableRules(
    tables.students,
    "students",
    strict=("name", "program", "cohort", "class", "status"),
    settle=_end_minors,
)
TRAITS = TableRules(tables.student_traits, "students' other columns", minor=True)
KIND = FileKind(
    name="students",
    sample="student_id,name,program\nS1,Student One,Physics\n",
    needs=("student_id",),
    optional=(
        *PERSON,
        "term",
        "year",
        "status",
        "student_status",
        "advisor_id",
        "email",
        "login",
        "also",
    ),
    readings={"also": Reading(), "status": Reading(check=_check_student_status), **ACCOUNTS},
    fits=lambda clues: "student_id" in clues.fields,
    lay_out=_lay_out,
    gather=keep_others,
    finish=_mention_unread,
    tables={
        STUDENTS: lambda frame: [_latest_term_only(frame) if "term" in frame else frame],
        TRAITS: partial(other_columns, tables.student_traits),
        **BY_TERM,
    },
)
