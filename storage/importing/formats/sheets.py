"""A sheet's table, apart from the titles, headings, repeated headers and notes around it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from storage.errors import Refusal
from storage.importing.formats.grid import Grid
from storage.importing.headers import HEADER_ROWS, Header, Headers
from storage.importing.values import cells
from storage.importing.values.term_spellings import spelling_of
from storage.importing.vocabulary import fold, plain, value_words

# What a title or heading may say about the rows below it.
CONTEXT_FIELDS = (
    "student_id", "name", "program", "class", "term", "year", "course_id", "course",
    "course_title", "credits", "section",
)  # fmt: skip
_ABOUT_PEOPLE = {
    "student_id", "bare_id", "staff_id", "role", "name", "first_name", "last_name", "program",
    "cohort", "class", "advisor_id", "status", "student_status",
}  # fmt: skip
_SHAPES = str.maketrans("123456789", "0" * 9)
_LABEL = re.compile(r"([^\d:：]{1,30})(?:：|:(?= |$)|(?<=[^\x00-\x7f]):)")
_RULE = re.compile(r"^[\W_]+$")
_PROSE = re.compile(r"[\s:：#*=()（）。]|^[\W_]+$|[\u3400-\u9fff].*[\u3400-\u9fff]")


@dataclass(frozen=True)
class Sheet:
    """`body` and `context` keep the grid's row numbers."""

    grid: Grid
    names: list[str]
    body: pd.DataFrame
    context: dict[str, pd.Series]
    skipped: Counter[str]
    overlong: cells.Mask  # rows with cells beyond the last header


def sheet_of(grid: Grid, headers: Headers) -> Sheet | None:
    """None for a sheet with nothing on it."""
    table = grid.cells
    filled = np.zeros(len(table), dtype=np.intp)
    for place in table:
        filled += cells.filled(table[place])
    if not filled.any():
        return None
    start = int(np.flatnonzero(filled)[0])
    header = headers.find(_rows(table, np.arange(start, min(start + HEADER_ROWS, len(table)))))
    header = Header(header.first_row + start, header.last_row + start, header.names)
    below = (np.arange(len(table)) > header.last_row) & (filled > 0)
    repeated = below & _repeated_headers(grid, header, headers)
    headings = below & ~repeated & _headings(table, filled, header, headers)
    body = table[below & ~repeated & ~headings]
    titles = np.flatnonzero(headings | ((np.arange(len(table)) < header.first_row) & (filled > 0)))
    skipped = Counter({"repeated headers": repeated.sum(), "headings or notes": headings.sum()})
    last = max(place for place, name in enumerate(header.names) if name)
    overlong = np.zeros(len(body), dtype=bool)
    for place in range(last + 1, len(header.names)):
        overlong |= cells.filled(body[place])
    context = _context(grid, titles, body.index, headers)
    return Sheet(grid, header.names[: last + 1], body, context, +skipped, overlong)


def _rows(table: pd.DataFrame, places: Sequence[int] | cells.Positions) -> list[list[str]]:
    columns = [cells.texts(table[place].iloc[places]) for place in table]
    return [list(row) for row in zip(*columns, strict=True)]


def _repeated_headers(grid: Grid, header: Header, headers: Headers) -> cells.Mask:
    table, repeated = grid.cells, np.zeros(len(grid.cells), dtype=bool)
    for row in _rows(table, range(header.first_row, header.last_row + 1)):
        key = next((place for place, name in enumerate(row) if headers.field(name)), None)
        if key is None:
            continue
        alike = np.flatnonzero(cells.recode(table[key], str.lower) == row[key].lower())
        for place, other in zip(alike, _rows(table, alike), strict=True):
            same = sum(fold(a) == fold(b) for a, b in zip(row, other, strict=True))
            if same == len(row):
                repeated[place] = True
            elif place > header.last_row + 1 and headers.score(other) >= headers.score(row):
                if header.first_row == header.last_row:
                    raise Refusal(
                        f"{grid.source}, row {place + 1}: a second table starts here, with other "
                        "columns. Put each table in a file or sheet of its own."
                    )
                repeated[place] = True
    return repeated


def _headings(
    table: pd.DataFrame, filled: cells.Positions, header: Header, headers: Headers
) -> cells.Mask:
    """Lines of prose, and lines of `label: value`."""
    width = sum(map(bool, header.names))
    lone, sparse = filled == 1, filled <= max(width // 2, 1)
    found = np.zeros(len(table), dtype=bool)
    first = next(place for place, name in enumerate(header.names) if name)
    fields = set(map(headers.field, header.names))
    # In a list of courses, a row may well hold nothing but a title or "MATH 101".
    needs_several = bool(fields & {"student_id", "bare_id", "grade", "term", "staff_id"})
    prose = _PROSE if needs_several and width > 1 else _RULE
    lists_people = {headers.field(name) for name in header.names if name} <= _ABOUT_PEOPLE
    for place in table if lone.any() else ():
        found |= lone & cells.where(table[place], prose.search)
        if needs_several and "term" not in fields and not lists_people:
            found[lone] |= cells.where(cells.column(cells.texts(table[place])[lone]), _term_in)
    for place, name in enumerate(header.names) if found[header.last_row + 1 :].any() else ():
        if headers.field(name) in ("student_id", "bare_id", "staff_id"):
            # Among ids like s01, s02 is no heading for the spring of 2002.
            shapes = cells.recode(table[place], lambda text: text.translate(_SHAPES))
            usual = {shape for shape in cells.distinct(shapes[filled > 1]) if "0" in shape}
            found &= ~cells.where(shapes, usual.__contains__)
    labels = cells.recode(table[first], lambda text: (_LABEL.match(text) or ("", ""))[1])
    found |= cells.filled(labels) & (sparse | cells.where(labels, headers.field))
    found |= cells.where(table[first], lambda text: text.startswith("# "))
    for title in _rows(table, range(header.first_row)):
        if sum(map(bool, title)) > 1:
            found |= np.logical_and.reduce([table[p] == text for p, text in enumerate(title)])
    return found


def _context(
    grid: Grid, titles: cells.Positions, index: pd.Index, headers: Headers
) -> dict[str, pd.Series]:
    said: dict[str, dict[int, str]] = {}
    if term := _term_in(grid.sheet):
        said["term"] = {-1: term}
    for place, row in zip(titles, _rows(grid.cells, titles), strict=True):
        for field, value in _statements(row, headers).items():
            said.setdefault(field, {})[place] = value
    return {
        field: cells.coded(["", *values.values()], np.searchsorted([*values], index), index)
        for field, values in said.items()
    }


def _statements(row: list[str], headers: Headers) -> dict[str, str]:
    """From "学号：007 姓名：张三", "Term:" beside "2026-1", or a term within a title."""
    line = plain(" ".join(filter(None, row)))[:1000]
    pieces = line.split(":")
    found, field = {}, ""
    for number, piece in enumerate(pieces):
        words = piece.split()
        cuts = range(bool(number), len(words)) if number < len(pieces) - 1 else range(0)
        cut = next((c for c in cuts if headers.field(" ".join(words[c:]))), None)
        value = " ".join(words[: cut if cut is not None else -1 if cuts else None]).strip(",;")
        if field in CONTEXT_FIELDS and value:
            found[field] = value
        field = headers.field(" ".join(words[cut:])) if cut is not None else ""
    if "year" not in found and not spelling_of(found.get("term", "")):
        found.pop("term", None)
        if term := next(filter(None, map(_term_in, [*row, line])), ""):
            found["term"] = term
    return found


def _term_in(title: str) -> str:
    """Only spellings that cannot be a date or a page number."""
    title = plain(title)[:300]
    whole = spelling_of(title)
    if whole and whole.form in ("named", "numbered"):
        return title
    found = {match[0] for match in _terms_in_prose().finditer(title) if spelling_of(match[0])}
    return found.pop() if len(found) == 1 else ""


@cache
def _terms_in_prose() -> re.Pattern[str]:
    seasons = "|".join(
        word
        for word, season in value_words("seasons").items()
        if word.isascii() and len(word) > 3 and not season.isdigit() and word != "january"
    )
    return re.compile(
        r"\d{3,4}(?:[-~至]\d{4})? ?[学學]?年度? ?第?\w{1,2} ?[学學]期"
        r"|(?<!\d)\d{4}-\d{4}-\d(?!\d)"
        rf"|\b(?:{seasons})(?: semester| term)? \d{{4}}(?:/\d+)?\b",
        re.IGNORECASE,
    )
