"""Sets aside the rows whose values cannot be trusted, each with what would settle it."""

import fnmatch
import re
from functools import partial

import numpy as np

from storage.importing.checks.rows import IDS, check_not_an_error, field_checks
from storage.importing.file_kinds import FILE_KINDS
from storage.importing.file_kinds.kind import MAX_TEXT_LENGTH
from storage.importing.formats.spreadsheets.shown import UNCOMPUTED
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.fields import normalise
from storage.importing.values.results import Fault, Grader

MAX_ID_LENGTH = 200
KEYS = ("student_id", "staff_id", "role", "term", "course_id")


def tidy(part: Part, importing: Importing) -> None:
    readings = FILE_KINDS[part.kind].readings
    normalise(part.frame, importing, {field: own.tidy for field, own in readings.items()})


def clean(part: Part, importing: Importing, grader: Grader) -> None:
    kind = FILE_KINDS[part.kind]
    tidy(part, importing)
    part.shaped = part.frame
    _skip_ignored(part, importing)
    remedy = "Open the workbook in a spreadsheet program, recalculate it and save it"
    for field in list(part.frame):
        found = cells.where(part.frame[field], lambda text: UNCOMPUTED in text)
        part.reject(found, Fault("a formula that was never computed", "", remedy))
    for field in dict.fromkeys((*KEYS, *kind.needs)):
        if field in part.frame and field not in kind.may_be_blank:
            fault = Fault(f"no {field}", "", "Fill it in, or delete the row")
            part.reject(~cells.filled(part.frame[field]), fault)
    checks = field_checks(importing)
    checks |= {field: partial(own.check, importing) for field, own in kind.readings.items()}
    for field in list(part.frame):
        longest = MAX_ID_LENGTH if field in KEYS else MAX_TEXT_LENGTH
        fault = Fault(f"{field} is longer than {longest} characters", "", "Correct the cell")
        part.reject(cells.lookup(part.frame[field], len, int) > longest, fault)
        if field in ("program", "cohort", "class", "section", *IDS):
            part.reject_values(part.frame[field], check_not_an_error)
        if field in checks:
            part.reject_values(part.frame[field], checks[field])
    if kind.check_rows:
        kind.check_rows(part, importing, grader)


def _skip_ignored(part: Part, importing: Importing) -> None:
    if importing.ignore_courses:
        ignored = re.compile("|".join(map(fnmatch.translate, importing.ignore_courses)))
        found = np.zeros(len(part.frame), dtype=bool)
        for field in {"course_id", "course_title"} & {*part.frame}:
            found |= cells.where(part.frame[field], ignored.match)
        part.skip(found, "ignored courses")
