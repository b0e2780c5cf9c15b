"""The `needs` and `cohorts` of a requirements file, as registrars write them."""

import re
from math import inf

from engine.degree.rules import Needs
from engine.prerequisites.names import plain

_NUMBER = r"(\d+(?:[.,]\d+)?)"
_UNITS: dict[Needs, str] = {
    "credits": r"credits?|credit hours?|cr|units?|ects|[个個]?[学學]分",
    "courses": r"courses?|class(?:es)?|modules?|[门門](?:[课課]程?)?|科",
    "parts": r"parts?|[项項组組]|[个個]?(?:部分|模[块塊组組]|方向)",
}
_LEAST = r"(?:at least|min(?:imum)?\.?|any|>=|≥|至少|最少|不少[于於]|任[选選]|修[满滿])? ?"
_MOST = r"(?:at most|up to|no more than|max(?:imum)?\.?|<=|≤|至多|最多|不超[过過]) ?"
_FORMS: list[tuple[Needs, str]] = [
    ("all", r"all(?: courses)?|全部|全修|必修"),
    ("parts", rf"(?:all|全部|所有) ?(?:{_UNITS['parts']})"),
    ("by_hand", r"by hand|manual(?:ly)?|人工(?:[审審]核|[认認]定|[审審]查)?"),
    (
        "average",
        rf"(?:average|gpa|平均(?:分|成[绩績]|[绩績][点點])?|[绩績][点點]) ?{_LEAST}{_NUMBER}分?",
    ),
    ("most_credits", rf"{_MOST}{_NUMBER} ?(?:{_UNITS['credits']})"),
    ("most_courses", rf"{_MOST}{_NUMBER} ?(?:{_UNITS['courses']})"),
    *((needs, rf"{_LEAST}{_NUMBER} ?(?:{unit})(?:以上)?") for needs, unit in _UNITS.items()),
]
_WHOLE = ("courses", "most_courses", "parts")
_YEAR = r"(\d{4}|\d{2,3})(?:[级級届屆]|[学學]?年度?)?"
DASH = "[-–—~至到]"
Span = tuple[float, float]


def read_needs(text: str) -> tuple[Needs, float | None] | None:
    """With no amount for `all` and `all parts`."""
    for needs, form in _FORMS:
        if found := re.fullmatch(form, plain(text).lower()):
            if not found.groups():
                return needs, None
            amount = float(found[1].replace(",", "."))
            return (needs, amount) if needs not in _WHOLE or amount.is_integer() else None
    return None


def read_cohorts(text: str) -> list[Span] | None:
    spans = []
    for piece in items(plain(text).replace(",", ";")) or ["-"]:
        piece = re.sub(r"(?:\+|起|及?以[后後])$", "-", piece.replace(" ", "")).removesuffix(".0")
        if found := re.fullmatch(_YEAR, piece):
            spans.append((float(found[1]), float(found[1])))
        elif found := re.fullmatch(rf"(?:{_YEAR})?{DASH}(?:{_YEAR})?", piece):
            spans.append((float(found[1] or -inf), float(found[2] or inf)))
        else:
            return None
    return spans if all(first <= last for first, last in spans) else None


def items(cell: str) -> list[str]:
    return [item for item in map(str.strip, re.split(r"[;；\n]", cell)) if item]
