"""What is wrong with a field's value, and what would settle it."""

import re
from collections.abc import Callable
from functools import partial

from storage.importing.columns.term_columns import counted_semester, names_no_year, term_of
from storage.importing.options import Importing
from storage.importing.values.dates import EITHER_ORDER
from storage.importing.values.fields import ROUNDED_ID, category_of
from storage.importing.values.results import Fault, setting
from storage.importing.values.term_spellings import spelling_of
from storage.importing.values.terms import own_terms, year_and_season
from storage.importing.vocabulary import number

MAX_CREDITS = 1000
IDS = ("student_id", "staff_id", "course_id", "teacher_id", "advisor_id", "same_as")

_DATE = re.compile(r"\d{4}-\d\d-\d\d|(\d\d?[-./]){2}\d{2,4}\b|\d+-[A-Za-z]{3}|[A-Za-z]{3}-\d+$")

Check = Callable[[str], Fault | None]


def field_checks(importing: Importing) -> dict[str, Check]:
    return {
        **dict.fromkeys(IDS, _check_id),
        **dict.fromkeys(("term", "end_term"), partial(_check_term, importing)),
        "category": partial(_check_category, importing),
        "credits": expecting("credits", f"a number from 0 to {MAX_CREDITS}", _is_credits),
        "rating": expecting("rating", "a number", lambda text: number(text) is not None),
        "attempt": expecting("attempt", "a whole number from 1", _is_ordinal),
        "try_number": expecting("the number of the try", "a whole number from 1", _is_ordinal),
        "role": expecting("role", "teacher or advisor", ("teacher", "advisor").__contains__),
        "repeatable": expecting("repeatable", "yes or no", ("yes", "no").__contains__),
    }


def check_not_an_error(text: str) -> Fault | None:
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


def _is_credits(text: str) -> bool:
    value = number(text)
    return value is not None and 0 <= value <= MAX_CREDITS


def _is_ordinal(text: str) -> bool:
    return re.fullmatch("[1-9][0-9]?", text) is not None


def expecting(field: str, expected: str, test: Callable[[str], bool]) -> Check:
    line = setting("exports.columns", "HEADER", '"ignore"')
    remedy = f"Correct it or, if the column holds something else, add {line}"
    return lambda text: None if test(text) else Fault(f"{field} is not {expected}", text, remedy)
