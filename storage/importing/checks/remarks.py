"""The mark of a deferred exam or a resit, where a clerk has typed it among the remarks."""

import re

import numpy as np

from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import FLAG_SEPARATOR, REMARK, Fault, Grader
from storage.importing.vocabulary import is_listed, plain

_MARK = re.compile(r"(?P<words>\D*?)[\s:=]*(?P<mark>\d{1,3}(?:[.,]\d\d?)?|\b[A-E][+-]?)分?")


def read_marks_in_remarks(part: Part, importing: Importing, grader: Grader) -> None:
    frame = part.frame
    if importing.marks_in_remarks == "ignore" or not {"grade", "status"} <= {*frame}:
        return
    marks = cells.recode(frame["status"], lambda status: _mark_in(status, grader))
    if not cells.filled(marks).any():
        return
    group, pairs = cells.combinations([frame["grade"], frame["status"]])
    is_settled = np.array([grader.read(*pair).earns_credit for pair in pairs])[group]
    later = cells.filled(marks) & ~is_settled & (cells.texts(marks) != cells.texts(frame["grade"]))
    resits = frame.get("resit_grade", cells.constant("", frame.index))
    later &= ~cells.filled(resits)
    if not later.any():
        return
    if importing.marks_in_remarks == "resits":
        part.frame = frame.assign(resit_grade=cells.choose(later, marks, resits))
        part.notes.append(f"Marks of later sittings taken from the remarks: {later.sum():,}.")
        return
    header = next((name for name, field in part.mapping.items() if field == "remark"), "")
    remedy = (
        "If such remarks are the marks of deferred exams or resits, add "
        '`marks_in_remarks = "resits"` under [exports]; if they are no marks, set it to "ignore"'
    )
    cause = f'no pass in the grade column, but a mark in the remark "{header}"'
    part.reject(later, Fault(cause, cells.distinct(marks[later])[0], remedy))


def _mark_in(status: str, grader: Grader) -> str:
    """From "78" or "resit: 78", but not "room 78"."""
    remarks = (flag for flag in status.split(FLAG_SEPARATOR) if flag.startswith(REMARK))
    for remark in remarks:
        found = _MARK.fullmatch(plain(remark.removeprefix(REMARK)))
        is_mark = found and (not found["words"] or is_listed(found["words"], "resit_columns"))
        if found and is_mark and not grader.read(found["mark"]).fault:
            return found["mark"]
    return ""
