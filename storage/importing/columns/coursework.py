"""Knows a gradebook when it sees one: the mark of a quiz or a midterm is never a result."""

import re
from pathlib import PurePath

from storage.importing.columns.layout import Layout, declared_kind
from storage.importing.columns.mapping import COURSE, Unsettled
from storage.importing.columns.unread import LOOKED_AT, strange_columns, values_in
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import OWN, Headers
from storage.importing.options import Importing
from storage.importing.values.results import setting
from storage.importing.vocabulary import is_listed


def check_not_coursework(sheet: Sheet, layout: Layout | None, importing: Importing) -> None:
    """`layout` is None if the sheet is of no known kind either."""
    if declared_kind(sheet, importing):
        return
    headers = Headers(importing)
    known = [found for name in sheet.names if (found := headers.identify(name))]
    fields = {field for field, _ in known}
    strange = strange_columns(sheet, layout, headers)
    if ("grade", OWN) not in known:
        for name in sheet.names:
            if is_listed(name, "gradebook_columns") and not headers.field(name):
                raise _refusal(sheet, f'"{name[:60]}" is a column of a gradebook')
    has_course = bool(COURSE & {*fields, *sheet.context} or importing.course)
    if "grade" in fields and has_course:
        loose = [
            place
            for place, name in enumerate(sheet.names)
            if is_listed(name, "loose_item_columns") and headers.identify(name) != ("ignore", OWN)
        ]
        grades = [name for name in sheet.names if headers.field(name) == "grade"]
        are_scores = all(is_listed(name, "weak_grades") for name in grades)
        _check_rows(sheet, strange + loose, are_scores)
    is_wide = layout is not None and layout.kind == "wide"
    if is_wide or ("grade" not in fields and (layout is None or layout.kind == "grades")):
        for place in strange:
            if is_listed(sheet.names[place], "pieces_of_work") and values_in(sheet, place):
                line = setting("exports.columns", sheet.names[place], '"ignore"')
                otherwise = f"If its other columns hold final grades or a class list, add {line}."
                raise _refusal(sheet, f'"{sheet.names[place]}" is one piece of work', otherwise)
    if layout and (is_wide or any(values_in(sheet, p) for p in layout.fields.get("grade", ()))):
        _check_name(sheet, layout.kind)


def _check_rows(sheet: Sheet, strange: list[int], are_scores: bool) -> None:
    """A row for each student and piece of work."""
    for place in strange:
        name, values = sheet.names[place], values_in(sheet, place)[:LOOKED_AT]
        if is_listed(name, "item_columns"):
            if item := next((text for text in values if not is_listed(text, "whole_courses")), ""):
                raise _refusal(sheet, f'"{name}" names a piece of work, like "{item[:60]}"')
            continue
        # "Coursework" or "Essay" may be how a whole course is assessed, and "Lab 1" a room.
        items = [text for text in values if is_listed(text, "pieces_of_work")]
        if is_listed(name, "assessment_columns"):
            parts = [text for text in values if not is_listed(text, "whole_courses")]
            items = [text for text in parts if are_scores or text in items or text[-1].isdecimal()]
        if items and 3 * len(items) >= len(values):
            line = setting("exports.columns", name, '"ignore"')
            otherwise = f"Only if every row holds a course's final grade, add {line}."
            raise _refusal(sheet, f'"{name}" holds "{items[0][:60]}"', otherwise)


def _check_name(sheet: Sheet, kind: str) -> None:
    for name in filter(None, (sheet.grid.sheet, sheet.grid.file)):
        words = re.split(r"[\W_]+", PurePath(name).stem)
        has_finals = any(is_listed(word, "whole_courses") for word in words)
        if not has_finals and any(is_listed(word, "coursework_names") for word in words):
            line = setting("exports.kinds", name, f'"{kind}"')
            otherwise = f"Only if it holds final grades, rename it or add {line}."
            raise _refusal(sheet, f'it is called "{name}"', otherwise)


def _refusal(sheet: Sheet, evidence: str, otherwise: str = "") -> Unsettled:
    line = setting("exports.kinds", sheet.grid.sheet or sheet.grid.file, '"ignore"')
    cause = (
        f"this is coursework, not final grades: {evidence}. Coursework is not imported, since its "
        f"marks would pass for results. Leave it out of the sync, or have it passed over with "
        f"{line}. {otherwise}"
    )
    return Unsettled(sheet, cause.rstrip(". "))
