"""The kinds of input file. A sheet is of the first that it fits, so the particular come first."""

from storage.importing.file_kinds import (
    activity,
    courses,
    coursework,
    exceptions,
    grades,
    offerings,
    requirements,
    staff,
    students,
    study_plans,
    wide,
)
from storage.importing.file_kinds.by_term import TERMS

FILE_KINDS = {
    kind.name: kind
    for kind in (
        coursework.KIND,
        exceptions.KIND,
        requirements.KIND,
        study_plans.KIND,
        staff.KIND,
        wide.KIND,
        grades.KIND,
        offerings.KIND,
        courses.KIND,
        activity.KIND,
        students.KIND,
    )
}
TABLE_RULES = {
    rules.table.name: rules for kind in FILE_KINDS.values() for rules in (TERMS, *kind.tables)
}
