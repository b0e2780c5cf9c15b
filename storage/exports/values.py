"""Cleans each field's values, and sets aside the rows whose values cannot be trusted."""

import fnmatch
import re
from collections.abc import Callable

import numpy as np

from storage.exports import cells
from storage.exports.options import Importing
from storage.exports.parts import Part
from storage.exports.results import Fault, Grader, setting
from storage.exports.term_spellings import spelling_of
from storage.exports.vocabulary import fold, is_blank, number, plain, value_words

MAX_ID_LENGTH = 200
MAX_TEXT_LENGTH = 2000
MAX_CREDITS = 1000
KEYS = ("student_id", "staff_id", "role", "term", "course_id")
IDS = ("student_id", "staff_id", "course_id", "teacher_id", "advisor_id", "same_as")
BLANKABLE = (
    "program", "cohort", "class", "credits", "category", "end_term", "attempt", "try_number",
    "section", "teacher_id", "advisor_id", "prerequisites", "same_as", "repeatable", "schedule",
    "rating", "resit_grade", "retake_grade",
)  # fmt: skip

_RUINED = re.compile(r"(^|;)\d([.,]\d+)?E\+\d+($|;)|^\d[.,]\d+E\d+$", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}$|\d*-?[A-Za-z]{3}-?\d*$")
_WHOLE = re.compile(r"^(\d+)[.,]0+$")
_GROUPED = re.compile(r"\d{1,3}([, ]\d{3})+(\.0+)?")


def clean(part: Part, importing: Importing, grader: Grader) -> None:
    _normalise(part, importing)
    _skip_ignored(part, importing)
    for field in KEYS:
        if field in part.frame and (field, part.kind) != ("course_id", "staff"):
            fault = Fault(f"no {field}", "", "Fill it in, or delete the row")
            part.reject(~cells.filled(part.frame[field]), fault)
    checks = _checks(part.kind, importing)
    for field in list(part.frame):
        longest = MAX_ID_LENGTH if field in KEYS else MAX_TEXT_LENGTH
        fault = Fault(f"{field} is longer than {longest} characters", "", "Correct the cell")
        part.reject(cells.lookup(part.frame[field], len, int) > longest, fault)
        if field in checks:
            part.reject_values(part.frame[field], checks[field])
    for field in ("grade", "resit_grade", "retake_grade"):
        if field in part.frame or (field == "grade" and part.kind == "grades"):
            blank = cells.constant("", part.frame.index)
            status = part.frame.get("status", blank) if field == "grade" else blank
            group, pairs = cells.combinations([part.frame.get(field, blank), status])
            part.reject_each(group, [grader.read(*pair).fault for pair in pairs])


def category_of(text: str, importing: Importing) -> str | None:
    """A Chinese category goes by its last words: 专业拓展选修课 is 选修."""
    known = value_words("categories") | {fold(k): v for k, v in importing.categories.items()}
    word = fold(text)
    stem = re.sub("(课程|課程|课|課|类|類)+$", "", word)
    endings = [stem[start:] for start in range(1, len(stem) - 1) if not stem.isascii()]
    return next((known[form] for form in (word, stem, *endings) if form in known), None)


def student_status_of(text: str, importing: Importing) -> str | None:
    own = {fold(word): status for word, status in importing.student_statuses.items()}
    return own.get(fold(text)) or value_words("student_statuses").get(fold(text))


def _normalise(part: Part, importing: Importing) -> None:
    frame = part.frame
    rules: dict[str, Callable[[str], str]] = {
        "student_id": _id,
        "staff_id": _id,
        "teacher_id": _people,
        "advisor_id": _people,
        "course_id": _course_id,
        "same_as": _course_id,
        "term": _term,
        "end_term": _term,
        "cohort": lambda text: _term(text).rstrip("级級届"),
        "credits": _canonical_number,
        "rating": _canonical_number,
        "attempt": _canonical_number,
        "try_number": _canonical_number,
        "section": _whole,
        "class": _whole,
        "program": _whole,
        "role": lambda text: value_words("roles").get(fold(text), text),
        "repeatable": lambda text: value_words("answers").get(fold(text), text),
    }
    for field in frame:
        if field in BLANKABLE or (field, part.kind) == ("status", "students"):
            frame[field] = cells.recode(frame[field], lambda text: "" if is_blank(text) else text)
        if field in rules:
            frame[field] = cells.recode(frame[field], rules[field])
    for field, digits in importing.id_digits.items():
        for padded in {field, "same_as" if field == "course_id" else field} & {*frame}:
            frame[padded] = cells.recode(frame[padded], _padder(digits))


def _padder(digits: int) -> Callable[[str], str]:
    return lambda text: text.zfill(digits) if text.isdecimal() else text


def _whole(text: str) -> str:
    """7.0 is how a number column with gaps writes 7."""
    return _WHOLE.sub(r"\1", text)


def _id(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    text = plain(text)
    return _whole(re.sub("[, ]", "", text) if _GROUPED.fullmatch(text) else text)


def _course_id(text: str) -> str:
    """A title that stands in for an id keeps its own punctuation, and 6.00 is a course number."""
    text = plain(text) if plain(text).isascii() else text
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def _people(text: str) -> str:
    """Sorted, with ";" between. A comma parts Chinese names and ids, but not "Smith, Ann"."""
    text = plain(text)
    listed = not text.isascii() and " " not in text or all(map(_has_digit, text.split(",")))
    people = re.split(
        "[;、,]"
        if listed and not _RUINED.search(text) and not _GROUPED.fullmatch(text)
        else "[;、]",
        text,
    )
    ids = (re.sub(r"^\[(\w+)\].*", r"\1", _id(person.strip())) for person in people)
    return ";".join(sorted(set(filter(None, ids))))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _term(text: str) -> str:
    text = re.sub(r"^(\d{3,4}),(\d\d?)$", r"\1.\2", plain(text))
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def _canonical_number(text: str) -> str:
    value = number(text)
    return text if value is None else f"{value:.10g}"


def _skip_ignored(part: Part, importing: Importing) -> None:
    if importing.ignore_courses:
        ignored = re.compile("|".join(map(fnmatch.translate, importing.ignore_courses)))
        found = np.zeros(len(part.frame), dtype=bool)
        for field in {"course_id", "course_title"} & {*part.frame}:
            found |= cells.where(part.frame[field], ignored.match)
        part.skip(found, "ignored courses")


def _checks(kind: str, importing: Importing) -> dict[str, Callable[[str], Fault | None]]:
    own_terms = {fold(name): term for name, term in importing.terms.items()}

    def term(text: str) -> Fault | None:
        if not text or spelling_of(own_terms.get(fold(text), text)):
            return None
        remedy = (
            "Correct it, or add "
            + setting("exports.terms", text, '"2026-1"')
            + " with the term that it means"
        )
        hint = (
            " (a spreadsheet may have turned it into a date)"
            if _DATE.match(text) and _has_digit(text)
            else ""
        )
        return Fault(f"an unreadable term{hint}", text, remedy)

    def category(text: str) -> Fault | None:
        line = setting("exports.categories", text, '"core"')
        remedy = f"Add {line}, or general, elective, free or unknown"
        return (
            Fault("an unknown category", text, remedy)
            if text and not category_of(text, importing)
            else None
        )

    def status(text: str) -> Fault | None:
        remedy = "Add " + setting("exports.student_statuses", text, '"active"') + ', or "left"'
        return (
            Fault("an unknown status", text, remedy)
            if text and not student_status_of(text, importing)
            else None
        )

    return {
        **dict.fromkeys(IDS, _check_id),
        **({"status": status} if kind == "students" else {}),
        "term": term,
        "end_term": term,
        "category": category,
        "credits": _expecting("credits", f"a number from 0 to {MAX_CREDITS}", _is_credits),
        "rating": _expecting("rating", "a number", lambda text: number(text) is not None),
        "attempt": _expecting("attempt", "a whole number from 1", _is_ordinal),
        "try_number": _expecting("try number", "a whole number from 1", _is_ordinal),
        "role": _expecting("role", "teacher or advisor", ("teacher", "advisor").__contains__),
        "repeatable": _expecting("repeatable", "yes or no", ("yes", "no").__contains__),
    }


def _check_id(text: str) -> Fault | None:
    if not _RUINED.search(text):
        return None
    remedy = "The lost digits cannot be recovered: export again, with the id column as text"
    return Fault("an id that a spreadsheet has rounded", text, remedy)


def _is_credits(text: str) -> bool:
    value = number(text)
    return value is not None and 0 <= value <= MAX_CREDITS


def _is_ordinal(text: str) -> bool:
    return re.fullmatch("[1-9][0-9]?", text) is not None


def _expecting(
    field: str, expected: str, test: Callable[[str], bool]
) -> Callable[[str], Fault | None]:
    remedy = "Correct it, or leave the column out with " + setting(
        "exports.columns", "HEADER", '"ignore"'
    )
    return lambda text: (
        Fault(f"{field} is not {expected}", text, remedy) if text and not test(text) else None
    )
