"""Each field's values in one form, whatever a spreadsheet or a person made of them."""

import re
from collections.abc import Callable, Mapping

import pandas as pd

from storage.importing.options import Importing
from storage.importing.values import cells
from storage.importing.values.dates import terms_of_dates
from storage.importing.vocabulary import fold, is_blank, number, plain, value_words
from storage.tables.records import REQUISITES

BLANKABLE = (
    "program", "cohort", "class", "credits", "category", "end_term", "attempt", "try_number",
    "section", "teacher_id", "advisor_id", *REQUISITES, "same_as", "repeatable", "schedule",
    "component", "weeks", "room", "rating", "resit_grade", "retake_grade",
)  # fmt: skip

ROUNDED_ID = re.compile(r"(^|;)\d([.,]\d+)?E\+\d+($|;)|^\d[.,]\d+E\d+$", re.IGNORECASE)
_WHOLE = re.compile(r"^(\d+)[.,]0+$")
_CREDIT_UNIT = re.compile(r"(?<=\d) ?(ects|cr|credits?|cp|lp|hp|op|学分|學分)$", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}([, ]\d{3})+(\.0+)?")
_BRACKETED_CODE = re.compile(r"[\[【]([^\]】]*\d[^\]】]*)[\]】]\s*(.*)")
_LEADING_CODE = re.compile(r"([A-Z]{2,6}[- ]?\d{3,5}[A-Z]?)(?: [-–]|:) (.{4,})")


def code_and_title(text: str, loosely: bool = False) -> tuple[str, str]:
    """From "[code]title", and loosely from "CS 101 - Title". Any other text is both."""
    both = _BRACKETED_CODE.fullmatch(text) or (_LEADING_CODE.fullmatch(text) if loosely else None)
    return (both[1].strip(), both[2]) if both else (text, text)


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


def normalise(
    frame: pd.DataFrame, importing: Importing, own: Mapping[str, Callable[[str], str]]
) -> None:
    """`own` are the rules of this kind of file alone."""
    rules: dict[str, Callable[[str], str]] = {
        "student_id": _id,
        "staff_id": _id,
        "teacher_id": _people,
        "advisor_id": _people,
        "course_id": _course_id,
        "same_as": _course_id,
        "term": _term,
        "end_term": _term,
        "cohort": _cohort,
        "credits": lambda text: _canonical_number(_CREDIT_UNIT.sub("", text)),
        "rating": _canonical_number,
        "attempt": _canonical_number,
        "try_number": _canonical_number,
        "section": _label,
        "class": _label,
        "program": _label,
        "role": lambda text: value_words("roles").get(fold(text).rstrip("."), text),
        "repeatable": lambda text: value_words("answers").get(fold(text), text),
        **own,
    }
    for field in frame:
        if field in BLANKABLE or field in own:
            frame[field] = cells.recode(frame[field], lambda text: "" if is_blank(text) else text)
        if field in ("term", "end_term"):
            frame[field] = terms_of_dates(frame[field], importing)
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


def _label(text: str) -> str:
    """Chinese text keeps its own punctuation."""
    return _whole(plain(text) if plain(text).isascii() else text)


def _cohort(text: str) -> str:
    text = _canonical_number(text) if ROUNDED_ID.search(text) else text
    return re.sub(r"^([12])[,. ](\d{3})$", r"\1\2", _term(text).rstrip("级級届"))


def _course_id(text: str) -> str:
    """Unlike 600.0, 6.00 is a course's number."""
    return (
        text
        if re.fullmatch(r"\d+\.00+", text)
        else _label(_id(text) if _GROUPED.fullmatch(text) else text)
    )


def _people(text: str) -> str:
    """Sorted, with ";" between. A comma parts ids and Chinese names, but not "Smith, Ann"."""
    text = _id(text)
    if ROUNDED_ID.search(text):
        return text
    is_listed = all(re.search(r"[\d\u3400-\u9fff]", piece) for piece in text.split(","))
    people = re.split("[;、,]" if is_listed else "[;、]", text)
    ids = (re.sub(r"^\[(\w+)\].*", r"\1", _id(person.strip())) for person in people)
    return ";".join(sorted(set(filter(None, ids))))


def _term(text: str) -> str:
    text = re.sub(r" ?\(\d+[./-]\d+[./-]\d+.*\)$", "", plain(text))  # a term's dates
    text = re.sub(r"^(\d{3,4}),(\d\d?)$", r"\1.\2", text)
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def _canonical_number(text: str) -> str:
    value = number(text)
    return text if value is None else f"{value:.10g}"
