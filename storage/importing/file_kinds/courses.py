"""The catalogue: a row for each course, or for each course and programme."""

from storage.importing.columns.layout import or_wide
from storage.importing.columns.mapping import COURSE
from storage.importing.columns.unread import check_unread
from storage.importing.file_kinds.kind import DESCRIPTION, OF_COURSE, FileKind, as_they_are
from storage.importing.merging.rules import TableRules
from storage.tables import records as tables
from storage.tables.records import ABOUT, REQUISITES

COURSES = TableRules(
    tables.courses, "courses", strict=("credits", *REQUISITES, "same_as", "repeatable")
)
IN_PROGRAMS = TableRules(
    tables.course_programs, "courses in programmes", minor=True, strict=("category",)
)
KIND = FileKind(
    name="courses",
    sample="course_id,course_title,credits\nCS101,Programming,3\n",
    needs=("course_id",),
    optional=(*OF_COURSE, "program", *REQUISITES, "same_as", "repeatable", *ABOUT),
    readings={"description": DESCRIPTION},
    fits=lambda clues: bool(clues.fields.keys() & COURSE),
    check_columns=check_unread,
    tables={
        COURSES: as_they_are,
        IN_PROGRAMS: lambda frame: [frame] if {"program", "category"} & {*frame} else [],
    },
    advice=or_wide,
)
