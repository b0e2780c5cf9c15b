"""What a sheet's columns suggest, and how they are then read."""

import fnmatch
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from storage.importing.columns.mapping import Fields, fields_of
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import OWN, Headers
from storage.importing.options import Importing
from storage.importing.values import cells
from storage.importing.values.results import Grader, setting
from storage.importing.vocabulary import is_blank, is_listed, number, shipped

WHOLE_FILE = {"student_id": "student", "course_id": "course", "term": "term"}
MANY_ROWS_EACH = 1.5
IDENTIFIER = re.compile("[a-z_]+")  # like entrance_score, and unlike the name of a course


@dataclass(frozen=True)
class Layout:
    kind: str
    fields: Fields  # the places of each field's columns
    others: Sequence[int] = ()  # a wide sheet's courses, measures of activity, a student's traits
    doubts: Sequence[str] = ()


@dataclass(frozen=True)
class Clues:
    sheet: Sheet
    importing: Importing
    grader: Grader
    fields: Fields
    unknown: list[int]  # columns of no field
    marks: list[int]  # those of them that hold marks

    def spare(self, layout: Layout) -> list[int]:
        """The columns that neither a field nor the operator has spoken for."""
        taken = {place for places in layout.fields.values() for place in places}
        headers = Headers(self.importing)
        return [
            place
            for place, name in enumerate(self.sheet.names)
            if name and place not in taken and not is_disowned(name, headers)
        ]


def declared_kind(sheet: Sheet, importing: Importing) -> str:
    names = (sheet.grid.file.casefold(), sheet.grid.sheet.casefold())
    for pattern, kind in importing.kinds.items():
        if any(
            n == pattern.casefold() or fnmatch.fnmatch(n, pattern.casefold()) for n in names if n
        ):
            return kind
    return ""


def is_disowned(name: str, headers: Headers) -> bool:
    return headers.identify(name) == ("ignore", OWN)


def sums_up(name: str) -> bool:
    return any(is_listed(name, words) for words in ("totals", "loose_totals", "not_courses"))


def clues_in(sheet: Sheet, importing: Importing, grader: Grader) -> Clues:
    headers = Headers(importing)
    fields = fields_of(sheet, importing, headers)
    _suit_scale(sheet, fields, headers, grader)
    unknown = [p for p, name in enumerate(sheet.names) if name and not headers.field(name)]
    marks = [
        place
        for place in unknown
        if not sums_up(sheet.names[place]) and _holds_marks(sheet, place, grader)
        if not is_tidy_extra(sheet.names[place])
    ]
    return Clues(sheet, importing, grader, fields, unknown, marks)


def is_tidy_extra(name: str) -> bool:
    """A class sheet may have the course "Language", but a tidy `room` or `login` is none."""
    return is_listed(name, "harmless") and bool(IDENTIFIER.fullmatch(name))


def _suit_scale(sheet: Sheet, fields: Fields, headers: Headers, grader: Grader) -> None:
    """Of a mark and a letter side by side, the mark is read unless the scale is lettered."""
    others = fields.get("other_grade", [])
    if not others or headers.identify(sheet.names[fields["grade"][0]]) == ("grade", OWN):
        return
    letters = {w for s in shipped("scales").values() if s.get("lettered") for w in s["words"]}

    def form(place: int) -> str:
        written = cells.distinct(sheet.body[place])
        if any(number(text) for text in written):
            return "marks"
        return "letters" if letters & {*map(str.upper, written)} else ""

    wanted, unwanted = ("letters", "marks") if grader.has_letters else ("marks", "letters")
    chosen, better = fields["grade"], [place for place in others if form(place) == wanted][:1]
    # Grade points need no letters, and a column of P and F says less than they do.
    is_on_scale = grader.has_letters and not any(
        grader.read(text).fault for text in cells.distinct(sheet.body[chosen[0]])
    )
    if better and form(chosen[0]) == unwanted and not is_on_scale:
        others.remove(better[0])
        fields["grade"] = better
        fields.setdefault("other_grade" if grader.has_letters else "letter_grade", []).extend(
            chosen
        )


def _holds_marks(sheet: Sheet, place: int, grader: Grader) -> bool:
    column = sheet.body[place].iloc[:2000]
    counts = np.bincount(cells.codes(column))
    values = cells.categories(column)
    seen = {
        values[code]: counts[code] for code in np.flatnonzero(counts) if not is_blank(values[code])
    }
    return bool(
        2 * sum(n for text, n in seen.items() if grader.is_grade(text)) >= sum(seen.values())
    )


def or_wide(sheet: Sheet, fields: Fields, lacking: str) -> str:
    """Advice for a sheet that names no course."""
    line = setting("exports.kinds", sheet.grid.file, '"wide"')
    return f"; if it has a column per course, add {line}" if lacking == "course_id" else ""
