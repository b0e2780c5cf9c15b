"""What rows about a term say of the student and of the course, in a file of any kind."""

from storage.importing.file_kinds.kind import Rows
from storage.importing.merging.rules import TableRules
from storage.tables import records as tables
from storage.tables.records import RecordTable


def _if_it_says_something(table: RecordTable) -> Rows:
    return lambda frame: [frame] if {*table.key} <= {*frame} and {*table.values} & {*frame} else []


TERMS = TableRules(tables.terms, "terms", minor=True)
STUDENT_TERMS = TableRules(tables.student_terms, "names and programmes by term", minor=True)
COURSE_TERMS = TableRules(tables.course_terms, "course titles by term", minor=True)
BY_TERM = {rules: _if_it_says_something(rules.table) for rules in (STUDENT_TERMS, COURSE_TERMS)}
