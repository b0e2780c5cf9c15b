"""What the registrar has allowed one student: a rule met, or a course waived or counted."""

from storage.importing.file_kinds.kind import OF_COURSE, FileKind, Reading, as_they_are
from storage.importing.merging.rules import Comparison, Drops, TableRules
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import Fault, Grader
from storage.importing.vocabulary import fold, value_words
from storage.tables import records as tables


def _action(text: str) -> str:
    return value_words("exception_actions").get(fold(text), text)


def _check_action(importing: Importing, text: str) -> Fault | None:
    known = text in ("met", "waive", "count")
    return None if known else Fault("an unknown action", text, "Write met, waive or count")


def _check_courses(part: Part, importing: Importing, grader: Grader) -> None:
    frame = part.frame
    named = cells.filled(frame.get("course_id", cells.constant("", frame.index)))
    is_whole = cells.where(frame["action"], "met".__eq__)
    remedy = "Name the course or, for the whole requirement, write met"
    part.reject(~named & ~is_whole, Fault("waive or count without a course", "", remedy))


def _kept(rows: Comparison, absent: cells.Mask) -> Drops:
    """A file of the day's decisions must not end the earlier ones."""
    note = f"Stored exceptions that the files lack: {absent.sum():,}. They stand; --full ends them."
    return absent & False, (note,) * bool(absent.any())


KIND = FileKind(
    name="exceptions",
    sample="student_id,requirement,action\nS1,English test,met\n",
    needs=("student_id", "requirement", "action"),
    optional=(*(name for name in OF_COURSE if name not in ("credits", "category")), "program"),
    may_be_blank=("course_id",),
    readings={"action": Reading(_action, _check_action), "requirement": Reading(str.strip)},
    fits=lambda clues: {"student_id", "requirement", "action"} <= clues.fields.keys(),
    check_rows=_check_courses,
    tables={TableRules(tables.exceptions, "exceptions", drops=_kept): as_they_are},
)
