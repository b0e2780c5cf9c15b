"""Sets aside the rows whose values cannot be trusted, each with what would settle it."""

import fnmatch
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from storage.importing.checks.lookalikes import reject_lookalikes
from storage.importing.columns.term_columns import counted_semester, names_no_year, term_of
from storage.importing.formats.spreadsheets.shown import UNCOMPUTED
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.dates import EITHER_ORDER
from storage.importing.values.fields import ROUNDED_ID, category_of, normalise, student_status_of
from storage.importing.values.remarks import read_marks_in_remarks
from storage.importing.values.results import Fault, Grader, setting
from storage.importing.values.term_spellings import spelling_of
from storage.importing.values.terms import own_terms, year_and_season
from storage.importing.vocabulary import is_listed, number

MAX_ID_LENGTH = 200
MAX_TEXT_LENGTH = 2000
MAX_CREDITS = 1000
KEYS = ("student_id", "staff_id", "role", "term", "course_id")
IDS = ("student_id", "staff_id", "course_id", "teacher_id", "advisor_id", "same_as")

_DATE = re.compile(r"\d{4}-\d\d-\d\d|(\d\d?[-./]){2}\d{2,4}\b|\d+-[A-Za-z]{3}|[A-Za-z]{3}-\d+$")

Check = Callable[[str], Fault | None]


def clean(part: Part, importing: Importing, grader: Grader) -> None:
    normalise(part, importing)
    _skip_ignored(part, importing)
    remedy = "Open the workbook in a spreadsheet program, recalculate it and save it"
    for field in list(part.frame):
        found = cells.where(part.frame[field], lambda text: UNCOMPUTED in text)
        part.reject(found, Fault("a formula that was never computed", "", remedy))
    for field in KEYS:
        if field in part.frame and (field, part.kind) != ("course_id", "staff"):
            fault = Fault(f"no {field}", "", "Fill it in, or delete the row")
            part.reject(~cells.filled(part.frame[field]), fault)
    checks = _checks(part.kind, importing)
    for field in list(part.frame):
        longest = MAX_ID_LENGTH if field in KEYS else MAX_TEXT_LENGTH
        fault = Fault(f"{field} is longer than {longest} characters", "", "Correct the cell")
        part.reject(cells.lookup(part.frame[field], len, int) > longest, fault)
        if field in ("program", "cohort", "class", "section", *IDS):
            part.reject_values(part.frame[field], _check_not_an_error)
        if field in checks:
            part.reject_values(part.frame[field], checks[field])
    if part.kind in ("grades", "wide"):
        read_marks_in_remarks(part, importing, grader)
        _check_grades(part, grader)
        reject_lookalikes(part, importing, grader)
        _weigh_fails(part, grader)


def _skip_ignored(part: Part, importing: Importing) -> None:
    if importing.ignore_courses:
        ignored = re.compile("|".join(map(fnmatch.translate, importing.ignore_courses)))
        found = np.zeros(len(part.frame), dtype=bool)
        for field in {"course_id", "course_title"} & {*part.frame}:
            found |= cells.where(part.frame[field], ignored.match)
        part.skip(found, "ignored courses")


def _check_grades(part: Part, grader: Grader) -> None:
    blank = cells.constant("", part.frame.index)
    written = [part.frame.get(field, blank) for field in ("grade", "status")]
    group, pairs = cells.combinations(written)
    part.reject_each(group, [grader.read(*pair).fault for pair in pairs])
    for field in ("resit_grade", "retake_grade"):
        if field in part.frame:
            _clear_placeholders(part, field, grader)
            part.reject_values(part.frame[field], lambda text: grader.read(text).fault)


def _clear_placeholders(part: Part, field: str, grader: Grader) -> None:
    """Beside a pass, a 0 in a column of resits says that there was none."""
    frame = part.frame
    if "grade" in frame:
        unsat = cells.where(frame["grade"], lambda text: grader.read(text).earns_credit)
        unsat &= cells.where(frame[field], lambda text: number(text) == 0)
        blank = cells.constant("", frame.index)
        part.frame = frame.assign(**{field: cells.choose(unsat, blank, frame[field])})


def _weigh_fails(part: Part, grader: Grader) -> None:
    """A column of credits earned has 0 for a fail, which would keep it out of every average."""
    headers = [name for name, field in part.mapping.items() if field == "credits"]
    if "grade" not in part.frame or not any(is_listed(h, "earned_credits") for h in headers):
        return
    frame = part.frame
    earns = cells.where(frame["grade"], grader.earns_credit_everywhere)
    if (unearned := (frame["credits"] == "0").to_numpy() & ~earns).any():
        blank = cells.constant("", frame.index)
        part.frame = frame.assign(credits=cells.choose(unearned, blank, frame["credits"]))
        part.notes.append(f"Rows that earned 0 credits weigh as their course: {unearned.sum():,}.")


def _checks(kind: str, importing: Importing) -> dict[str, Check]:
    return {
        **dict.fromkeys(IDS, _check_id),
        **dict.fromkeys(("term", "end_term"), partial(_check_term, importing)),
        **({"status": partial(_check_student_status, importing)} if kind == "students" else {}),
        "category": partial(_check_category, importing),
        "credits": _expecting("credits", f"a number from 0 to {MAX_CREDITS}", _is_credits),
        "rating": _expecting("rating", "a number", lambda text: number(text) is not None),
        "attempt": _expecting("attempt", "a whole number from 1", _is_ordinal),
        "try_number": _expecting("the number of the try", "a whole number from 1", _is_ordinal),
        "role": _expecting("role", "teacher or advisor", ("teacher", "advisor").__contains__),
        "repeatable": _expecting("repeatable", "yes or no", ("yes", "no").__contains__),
    }


def _check_not_an_error(text: str) -> Fault | None:
    is_error = text[0] == "#" and re.fullmatch("#[A-Z/0]+[!?]|#N/A|#{3,}", text)
    return Fault("a spreadsheet's error", text, "Correct the cell") if is_error else None


def _check_id(text: str) -> Fault | None:
    if not ROUNDED_ID.search(text):
        return None
    remedy = "The lost digits cannot be recovered: export again, with the id column as text"
    return Fault("an id that a spreadsheet has rounded", text, remedy)


def _check_term(importing: Importing, text: str) -> Fault | None:
    """A remedy names no term of its own: followed for two labels, it would merge them."""
    translate = own_terms(importing)
    if spelling_of(translate(text)):
        return None
    if _DATE.match(text):
        return _date_fault(text, importing)
    year, season = year_and_season(text)
    naming = setting("exports.terms", season, '"SEASON"')
    naming = f"add {naming}, with 1, 2, Fall, Spring or the like, which holds for all years"
    if names_no_year(text):
        column = setting("exports.columns", "HEADER", '"year"')
        remedy = (
            "It names no year. Give that with --term YEAR or in the file's name, or name the "
            f"column that holds it, like {column}"
        )
        if counted_semester(text):
            remedy += (
                "; if semesters are counted along each student's studies, give a cohort column "
                "and add `semesters_a_year = 2` under [exports]"
            )
        elif not spelling_of(translate(term_of("2000", text))):
            remedy += f"; and {naming}"
        return Fault("an unreadable term", text, remedy)
    line = setting("exports.terms", text, '"TERM"')
    remedy = f"Correct it, or add {line}, with the term that it means, like 2026-1"
    remedy += f"; or {naming}" if year else ""
    return Fault("an unreadable term", text, remedy, "exports.terms")


def _date_fault(text: str, importing: Importing) -> Fault:
    if importing.term_months and not importing.date_order and EITHER_ORDER.fullmatch(text):
        remedy = (
            'Add `date_order = "ORDER"` under [exports], with day_first if 01/02/2024 is in '
            "February, or month_first"
        )
        return Fault("dates that do not show one order of day and month", "", remedy)
    remedy = (
        "Correct it; for real dates like 2026-01-31 or 31/01/2026, give each term's first month, "
        "like `term_months = [9, 3]` under [exports]"
    )
    return Fault("an unreadable term (a spreadsheet may have turned it into a date)", text, remedy)


def _check_category(importing: Importing, text: str) -> Fault | None:
    if category_of(text, importing):
        return None
    line = setting("exports.categories", text, '"unknown"')
    remedy = f"Add {line}, or with what it means: core, general, elective or free"
    return Fault("an unknown category", text, remedy, "exports.categories")


def _check_student_status(importing: Importing, text: str) -> Fault | None:
    if student_status_of(text, importing):
        return None
    line = setting("exports.student_statuses", text, '"MEANING"')
    remedy = f"Add {line}, with active or left"
    return Fault("an unknown status", text, remedy, "exports.student_statuses")


def _is_credits(text: str) -> bool:
    value = number(text)
    return value is not None and 0 <= value <= MAX_CREDITS


def _is_ordinal(text: str) -> bool:
    return re.fullmatch("[1-9][0-9]?", text) is not None


def _expecting(field: str, expected: str, test: Callable[[str], bool]) -> Check:
    line = setting("exports.columns", "HEADER", '"ignore"')
    remedy = f"Correct it or, if the column holds something else, add {line}"
    return lambda text: None if test(text) else Fault(f"{field} is not {expected}", text, remedy)
