"""Measures of each student and term, such as library visits, a column each."""

from dataclasses import replace
from functools import partial

from storage.importing.columns.layout import (
    IDENTIFIER,
    MANY_ROWS_EACH,
    Clues,
    Layout,
    declared_kind,
)
from storage.importing.columns.mapping import Fields, Unsettled, count
from storage.importing.columns.others import keep_others, other_columns
from storage.importing.file_kinds import students
from storage.importing.file_kinds.by_term import BY_TERM
from storage.importing.file_kinds.kind import PERSON, FileKind
from storage.importing.formats.sheets import Sheet
from storage.importing.merging.doubts import MANY
from storage.importing.merging.rules import TableRules
from storage.importing.values import cells
from storage.importing.values.results import setting
from storage.importing.vocabulary import is_listed, number
from storage.tables import records as tables


def _fits(clues: Clues) -> bool:
    sheet, fields = clues.sheet, clues.fields
    if "student_id" not in fields:
        return False
    _check_one_row_each(sheet, fields, clues.unknown)
    is_only_about_students = not clues.unknown and fields.keys() <= {*students.KIND.optional}
    has_measures = len(fields) < sum(map(bool, sheet.names)) or not is_only_about_students
    return "term" in fields and has_measures and "advisor_id" not in fields


def _check_one_row_each(sheet: Sheet, fields: Fields, unknown: list[int]) -> None:
    """Grades under unknown headers must not pass for a list of students."""
    key = [place for field in ("student_id", "year", "term") for place in fields.get(field, ())]
    if len(unknown) > 1 and count(sheet, *key, *unknown) > MANY_ROWS_EACH * count(sheet, *key):
        line = setting("exports.columns", "HEADER", '"course_id"')
        cause = "students have several rows each, but no column holds course_id"
        kind = setting(
            "exports.kinds", sheet.grid.file, '"activity"' if "term" in fields else '"students"'
        )
        remedy = f"Say which does, like {line}; if these are no grades, add {kind}"
        raise Unsettled(sheet, f"{cause}. {remedy}", "course_id", "grades")


def _lay_out(clues: Clues, layout: Layout) -> Layout:
    sheet, importing = clues.sheet, clues.importing
    measures = [
        place
        for place in clues.spare(layout)
        if importing.keeps(sheet.names[place]) or _is_amount(sheet, place)
    ]
    could_be_courses = any(not IDENTIFIER.fullmatch(sheet.names[place]) for place in clues.marks)
    line = setting("exports.kinds", sheet.grid.file, '"wide"')
    doubt = (
        "No column names a course, so this file gives no grades. If it should, name the "
        f"columns under [exports.columns] or, for a column per course, add {line}."
    )
    is_doubtful = could_be_courses and not declared_kind(sheet, importing)
    return replace(layout, others=measures, doubts=[doubt] * is_doubtful)


def _is_amount(sheet: Sheet, place: int) -> bool:
    """Words, and flags of 0 and 1, describe a student as a students file's columns would."""
    amounts = {number(text.removesuffix("%")) for text in cells.distinct(sheet.body[place])}
    is_flag = len(sheet.body) >= MANY and amounts <= {None, 0, 1}
    return amounts != {None} and not is_flag and not is_listed(sheet.names[place], "private")


ACTIVITY = TableRules(
    tables.activity,
    "activity values",
    strict=("value",),
    conflict_advice="; if these are grades, name the course and grade under [exports.columns]",
)
KIND = FileKind(
    name="activity",
    sample="student_id,term,library_visits\nS1,2025-1,12\n",
    needs=("student_id", "term"),
    optional=(*PERSON, "year"),
    from_context=(*PERSON, "term", "year"),
    fits=_fits,
    lay_out=_lay_out,
    gather=keep_others,
    tables={ACTIVITY: partial(other_columns, tables.activity), **BY_TERM},
)
