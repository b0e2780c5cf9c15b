"""Grades with a row for each student and a column for each course."""

from dataclasses import replace

from storage.importing.checks.grades import check_results
from storage.importing.columns.layout import IDENTIFIER, Clues, Layout, sums_up
from storage.importing.columns.mapping import COURSE, Fields
from storage.importing.columns.wide import COURSE_HEADER, courses_in, melt
from storage.importing.file_kinds import grades
from storage.importing.file_kinds.kind import PERSON, FileKind
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import Headers, bare
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import setting


def _fits(clues: Clues) -> bool:
    sheet, fields, unknown, marks = clues.sheet, clues.fields, clues.unknown, clues.marks
    if "student_id" not in fields or fields.keys() & COURSE:
        return False
    like_courses = sum(bool(COURSE_HEADER.match(sheet.names[place])) for place in marks)
    if 2 * like_courses > len(marks):
        return True
    candidates = [place for place in unknown if not sums_up(sheet.names[place])]
    marks = [place for place in marks if cells.filled(sheet.body[place]).any()]
    if len(marks) < 2 or 3 * len(marks) < 2 * len(candidates):
        return False
    if fields.keys() & {"grade", "advisor_id", "status", "student_status"}:
        return False
    are_identifiers = all(IDENTIFIER.fullmatch(sheet.names[place]) for place in marks)
    if "term" not in fields:
        return not (are_identifiers and fields.keys() & {"program", "cohort", "name"})
    written = {text for place in marks for text in cells.distinct(sheet.body[place])}
    if {"A", "B"} <= {text.rstrip("+-") for text in written} and not are_identifiers:
        return True
    # A student, a term and numbers are activity, unless they come as a class sheet does.
    is_tidy = bare(sheet.names[fields["student_id"][0]]) == "studentid"
    return not is_tidy and ("name" in fields or len(candidates) < len(unknown))


def _advice(sheet: Sheet, fields: Fields, lacking: str) -> str:
    line = setting("exports.kinds", sheet.grid.file, '"students"')
    return f"; if its columns are no courses, add {line}"


def _lay_out(clues: Clues, layout: Layout) -> Layout:
    """Under a course's header, unreadable cells are a fault and no reason to pass it over."""
    names = clues.sheet.names
    courses = [p for p in clues.unknown if p in clues.marks or COURSE_HEADER.match(names[p])]
    return replace(layout, others=courses)


def _melt(part: Part, sheet: Sheet, layout: Layout, importing: Importing) -> None:
    courses = courses_in(sheet.names, [*layout.others], Headers(importing))
    read = {place for places in courses.values() for place in places.values()} or {*layout.others}
    read |= {place for places in layout.fields.values() for place in places}
    part.unread = [name for place, name in enumerate(sheet.names) if name and place not in read]
    part.label, part.unit = "grades, a column per course", "cells"
    melt(part, courses, Headers(importing))


KIND = FileKind(
    name="wide",
    sample="student_id,term,CS101,MA101\nS1,2025-1,80,70\n",
    needs=("student_id", "term"),
    optional=(*PERSON, "year"),
    from_context=(*PERSON, "term", "year"),
    fits=_fits,
    lay_out=_lay_out,
    finish=_melt,
    check_rows=check_results,
    tables=grades.KIND.tables,
    called="a sheet with a column per course",
    advice=_advice,
)
