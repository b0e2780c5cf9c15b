"""From a registrar's layout to tidy columns, with the values still as written."""

import re
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from storage.importing.columns.layout import WHOLE_FILE, Layout
from storage.importing.columns.mapping import COURSE
from storage.importing.columns.term_columns import settle_terms, term_of
from storage.importing.file_kinds import FILE_KINDS
from storage.importing.file_kinds.kind import FileKind
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import bare
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.fields import code_and_title
from storage.importing.values.results import Fault
from storage.importing.vocabulary import (
    is_listed,
    shipped,
)

_NAME_AND_ID = re.compile(r"^(\D+) \((\w*\d\w*)\)$")


def shape(sheet: Sheet, layout: Layout, importing: Importing) -> Part:
    body = sheet.body.reset_index(drop=True)
    taken = {place: field for field, places in layout.fields.items() for place in places}
    kind = FILE_KINDS[layout.kind]
    part = Part(
        source=sheet.grid.source,
        kind=kind.name,
        label=kind.name,
        mapping={sheet.names[place]: field for place, field in sorted(taken.items())},
        unread=[n for p, n in enumerate(sheet.names) if n and p not in {*taken, *layout.others}],
        original=body.set_axis(
            _unique([*sheet.names, *[""] * body.shape[1]][: body.shape[1]]), axis=1
        ),
        rows=sheet.body.index.to_numpy() + 1,
        frame=pd.DataFrame(index=body.index),
        skipped=Counter(sheet.skipped),
        notes=list(layout.doubts),
    )
    _gather(part, body, layout, kind)
    totals = _totals(part.frame, body, kind)
    if kind.fills_down:
        _fill_groups(part, totals)
    _add_context(part, sheet, importing, kind)
    settle_terms(part, sheet, importing)
    if "student_id" in part.frame:
        _split_students(part.frame)
    _name_courses(part.frame)
    _translate_dialect(part)
    part.skip(totals, "totals")
    remedy = (
        'Put quotation marks around cells that hold the delimiter, like "18,5", '
        "or give the column a header"
    )
    part.reject(sheet.overlong[~totals], Fault("more cells than headers", "", remedy))
    if kind.finish:
        kind.finish(part, sheet, layout, importing)
    return part


def _unique(names: list[str]) -> list[str]:
    return [
        name if name and name not in names[:place] else f"{name} (column {place + 1})".strip()
        for place, name in enumerate(names)
    ]


def _gather(part: Part, body: pd.DataFrame, layout: Layout, kind: FileKind) -> None:
    frame = part.frame
    for field, places in layout.fields.items():
        join = term_of if field == "term" else _spaced
        columns = [body[place] for place in places]
        frame[field] = cells.combine(columns, join) if len(places) > 1 else columns[0]
    if kind.gather:
        kind.gather(part, body, layout)
    if "student_status" in frame:
        frame["status"] = frame.pop("student_status")
    if halves := [frame.pop(half) for half in ("first_name", "last_name") if half in frame]:
        frame["name"] = cells.combine(
            [*halves, *([frame["name"]] if "name" in frame and len(halves) == 1 else [])], _spaced
        )


def _spaced(*texts: str) -> str:
    return " ".join(filter(None, texts))


def _totals(frame: pd.DataFrame, body: pd.DataFrame, kind: FileKind) -> cells.Mask:
    """Rows that sum others up. A student with an id may well be called Sum."""
    keys = [frame[field] for field in ("student_id", "term", *sorted(COURSE)) if field in frame]
    found, incomplete = np.zeros((2, len(frame)), dtype=bool)
    for key in keys:
        found |= cells.where(key, partial(_is_total, loosely=key.name not in COURSE))
        if key.name not in COURSE or "course_id" not in kind.may_be_blank:
            incomplete |= ~cells.filled(key)
    for place in body if incomplete.any() else ():
        found |= incomplete & cells.where(body[place], _is_total)
    return found


def _is_total(text: str, loosely: bool = True) -> bool:
    """Capitals are a code, as in SUM 101, and "Qualidade Total" is a course."""
    if text.isascii() and text.isalnum() and not text.isalpha():
        return False
    is_code = text.isupper() and len(text) < 5 and not text.endswith("GPA")
    fits = is_listed(text, "totals") or (loosely and is_listed(text, "loose_totals"))
    return fits and not is_code


def _fill_groups(part: Part, totals: cells.Mask) -> None:
    """Reports print a term or a student only on a group's first row."""
    for field in ("student_id", "year", "term"):
        if field not in part.frame:
            continue
        column = part.frame[field][~totals]
        given = cells.filled(column)
        if given.all() or not given[0]:
            continue
        printed = cells.codes(column)
        repeats = given[1:] & (printed[1:] == printed[:-1])
        if "student_id" in part.frame and field != "student_id":
            repeats &= np.diff(cells.codes(part.frame["student_id"][~totals])) == 0
        groups_with_more = (given[:-1] & ~given[1:]).sum()
        # One gap in a tidy column is a missing value, not a way of printing.
        is_style = (groups_with_more > 1 and (~given).mean() >= 0.3) or field not in map(
            str.lower, part.mapping
        )
        if is_style and (~given).mean() >= 0.25 and not repeats.any():
            part.frame[field] = cells.fill_down(
                cells.choose(totals, cells.constant("", part.frame.index), part.frame[field])
            )
            # Rows that are set aside leave their group behind.
            header = next(name for name, held in part.mapping.items() if held == field)
            part.original[header] = part.frame[field]
            part.notes.append(f"{(~given).sum():,} rows take their {field} from the row above.")


def _add_context(part: Part, sheet: Sheet, importing: Importing, kind: FileKind) -> None:
    """What the titles, and then the operator, say of rows that do not say it themselves."""
    frame, columns = part.frame, set(part.frame)
    columns |= COURSE if columns & COURSE else set()
    for field, said in sheet.context.items():
        if field in kind.from_context and (field not in columns or field == "term"):
            said = said.set_axis(frame.index)
            used = (
                ~cells.filled(frame[field]) if field in frame else np.ones(len(frame), dtype=bool)
            )
            # A title's term is not for stray blanks among rows that name their own.
            if used.all():
                frame[field] = part.original[field] = said
                part.notes.append(
                    f"{field} is taken from a title: {', '.join(cells.distinct(said)[:4])}."
                )
    for field, own in WHOLE_FILE.items():
        named = set(frame) & (COURSE if field == "course_id" else {field})
        if getattr(importing, own) and not named and field in kind.from_context:
            frame[field] = part.original[field] = cells.constant(
                getattr(importing, own), frame.index
            )


def _name_courses(frame: pd.DataFrame) -> None:
    if "subject" in frame:
        halves = [frame.pop("subject"), frame.pop("number")]
        frame["course_id"] = cells.combine(
            halves, lambda a, b: f"{a} {b.removesuffix('.0')}" if a and b else ""
        )
    is_loose = "course" in frame and "course_id" not in frame
    if "course" in frame:
        either = frame.pop("course")
        field = "course_title" if "course_id" in frame else "course_id"
        if field not in frame:
            frame[field] = either
    if "course_id" not in frame and "course_title" in frame:
        frame["course_id"] = frame["course_title"]
    split = partial(code_and_title, loosely=is_loose)
    if "course_id" in frame and cells.where(frame["course_id"], lambda t: split(t)[0] != t).any():
        both = frame["course_id"]
        frame["course_id"] = cells.recode(both, lambda text: split(text)[0])
        titles = frame.get("course_title", both)
        frame["course_title"] = cells.recode(titles, lambda text: split(text)[1])


def _split_students(frame: pd.DataFrame) -> None:
    """From "Ann Lee (000123)"."""
    both = frame["student_id"]
    if cells.where(both, _NAME_AND_ID.fullmatch).any():
        frame["student_id"] = cells.recode(both, lambda text: _NAME_AND_ID.sub(r"\2", text))
        if "name" not in frame:
            frame["name"] = cells.recode(both, lambda t: (_NAME_AND_ID.match(t) or ("", ""))[1])


def _translate_dialect(part: Part) -> None:
    for dialect in shipped("headers")["dialects"] if "grade" in part.frame else ():
        has_headers = {*map(bare, dialect["headers"])} <= {*map(bare, part.mapping)}
        written, words = cells.distinct(part.frame["grade"]), dialect["grades"]
        if has_headers and not {*written} & {*dialect["unless"]}:
            meant = [words.get(w.upper(), w) for w in cells.categories(part.frame["grade"])]
            part.frame["grade"] = cells.coded(
                meant, cells.codes(part.frame["grade"]), part.frame.index
            )
            part.notes += [
                f'The grade "{w}" is read as "{words[w]}".' for w in written if w in words
            ]
