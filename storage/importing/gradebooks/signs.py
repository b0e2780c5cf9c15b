"""Knows a gradebook when it sees one: the mark of a quiz or a midterm is never a result."""

import re
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from storage.importing.columns.layout import Layout, declared_kind, is_disowned
from storage.importing.columns.mapping import COURSE, Unsettled, count
from storage.importing.columns.unread import LOOKED_AT, strange_columns, values_in
from storage.importing.formats.sheets import Sheet
from storage.importing.gradebooks.attendance import is_meeting
from storage.importing.gradebooks.own_sheet import own_table
from storage.importing.gradebooks.platforms import platform_table
from storage.importing.gradebooks.scores import score_of
from storage.importing.gradebooks.table import identities
from storage.importing.gradebooks.unfolding import Unfolded, unfolded, with_columns
from storage.importing.headers import OWN, Headers, bare
from storage.importing.options import Importing
from storage.importing.values.results import setting
from storage.importing.vocabulary import is_listed, shipped

_listed = partial(is_listed, words="gradebooks")


def reshaped(sheet: Sheet, importing: Importing) -> Unfolded | None:
    """A platform's export, or any sheet that is declared to be coursework."""
    headers, is_declared = Headers(importing), bool(declared_kind(sheet, importing))
    gives_results = ("grade", OWN) in map(headers.identify, sheet.names) and not is_declared
    if not gives_results and (table := platform_table(sheet.grid)):
        return unfolded(sheet, table, importing)
    if not is_declared:
        return None
    if (item := _item_column(sheet, [*range(len(sheet.names))], headers)) is not None:
        return _by_rows(sheet, item, importing)
    return unfolded(sheet, own_table(sheet.grid, headers), importing)


def as_coursework(sheet: Sheet, layout: Layout | None, importing: Importing) -> Unfolded | None:
    """Of a sheet that fits another kind, or none if `layout` is None."""
    if declared_kind(sheet, importing):
        return None
    headers = Headers(importing)
    grades = [place for place, name in enumerate(sheet.names) if headers.field(name) == "grade"]
    has_course = COURSE & {*map(headers.field, sheet.names), *sheet.context} or importing.course
    if grades and has_course:
        strange = strange_columns(sheet, layout, headers)
        strange += [p for p, name in enumerate(sheet.names) if headers.field(name) == "component"]
        _check_stages(sheet, strange)
        if (item := _item_column(sheet, strange, headers)) is not None:
            line = setting("exports.columns", sheet.names[item], '"ignore"')
            why = (
                f'"{sheet.names[item]}" names pieces of work. If these are final grades, add {line}'
            )
            return _noting(_by_rows(sheet, item, importing), why)
        _check_deadlines(sheet, grades, headers)
    if piece := _piece_of_work(sheet, layout, grades, bool(has_course), importing):
        line = setting("exports.kinds", sheet.grid.sheet or sheet.grid.file, '"KIND"')
        why = f'"{piece}" is a piece of work. If this is another kind of file, add {line}'
        if grades and not has_course:
            why += f'; if "{sheet.names[grades[0]]}" is final, sync it with --course and --term'
        return _noting(unfolded(sheet, own_table(sheet.grid, headers), importing), why)
    name, word = _telling_name(sheet)
    if word and (any(values_in(sheet, p) for p in grades) or (layout and layout.kind == "wide")):
        line = setting("exports.kinds", name, f'"{layout.kind if layout else "grades"}"')
        why = f'it is called "{name}". If it holds final grades, rename it or add {line}'
        if not grades:
            raise Unsettled(sheet, f"these may be no final grades, since {why}")
        return _noting(_by_rows(sheet, word.capitalize(), importing), why)
    return None


def names_items(sheet: Sheet, place: int) -> bool:
    """Not if every row says "Final", or has a number of its own."""
    values = values_in(sheet, place)
    if len(values) > 1 and len(values) == len(sheet.body) and all(map(str.isdecimal, values)):
        return False
    return not all(_listed(text, "whole_courses") for text in values)


def _noting(sheet: Unfolded, why: str) -> Unfolded:
    return replace(sheet, note=f"Taken as coursework and not as results, since {why}.")


def _by_rows(sheet: Sheet, item: int | str, importing: Importing) -> Unfolded:
    """`item` is the column of the pieces of work, or the name of the only one."""
    names = ["item" if place == item else name for place, name in enumerate(sheet.names)]
    fields = [*map(Headers(importing).field, names)]
    if "score" not in map(bare, names) and "grade" in fields:
        names[fields.index("grade")] = "score"
    given = {"item": item} if isinstance(item, str) else {}
    return with_columns(replace(sheet, names=names), given, importing)


def _item_column(sheet: Sheet, places: list[int], headers: Headers) -> int | None:
    """In a sheet with a row for each student and piece of work."""
    spellings = {"item", *map(bare, shipped("headers")["own_fields"]["coursework"]["item"])}
    grades = [name for name in sheet.names if headers.field(name) == "grade"]
    are_scores = all(is_listed(name, "weak_grades") for name in grades)
    for place in places:
        name, values = sheet.names[place], values_in(sheet, place)[:LOOKED_AT]
        if headers.identify(name) == ("ignore", OWN) or not names_items(sheet, place):
            continue
        if bare(name) in spellings or headers.field(name) == "item":
            if bare(name) == "item" or not all(map(score_of, values)):
                return place
            continue
        # "Coursework" or "Essay" may be how a whole course is assessed, and "Lab 1" a room.
        items = [text for text in values if _listed(text, "parts_of_term")]
        if _listed(name, "assessments"):
            parts = [t for t in values if not _listed(t, "whole_courses") and not score_of(t)]
            items = [text for text in parts if are_scores or text in items or text[-1].isdecimal()]
        if (
            items
            and 3 * len(items) >= len(values)
            and (grades or count(sheet, place) < len(sheet.body))
        ):
            return place
    return None


def _check_stages(sheet: Sheet, places: list[int]) -> None:
    """A column like "Grade Type" must say that all rows are final, or that none is."""
    for place in (place for place in places if _listed(sheet.names[place], "stages")):
        name, values = sheet.names[place], values_in(sheet, place)[:LOOKED_AT]
        doubtful = [text for text in values if not _listed(text, "final_stages")]
        if doubtful and not all(_listed(text, "parts_of_term") for text in values):
            final, coursework = (
                setting("exports.columns", name, f'"{f}"') for f in ("ignore", "item")
            )
            raise Unsettled(
                sheet,
                f'"{name}" holds "{doubtful[0][:60]}", so these may be no final grades. If all '
                f"are, add {final}; if none is, add {coursework}; if some are, export those apart",
            )


def _check_deadlines(sheet: Sheet, grades: list[int], headers: Headers) -> None:
    """A course has no due date."""
    are_scores = all(is_listed(sheet.names[place], "weak_grades") for place in grades)
    for name in sheet.names if are_scores else ():
        if _listed(name, "due") and not is_disowned(name, headers):
            item = setting("exports.columns", "HEADER", '"item"')
            final = setting("exports.columns", name, '"ignore"')
            cause = f'"{name}" suggests coursework, but no column names the piece of work'
            raise Unsettled(sheet, f"{cause}. Add {item} or, if these are final grades, {final}")


def _piece_of_work(
    sheet: Sheet, layout: Layout | None, grades: list[int], has_course: bool, importing: Importing
) -> str:
    """The header of one, in a sheet with a column for each."""
    headers, kind = Headers(importing), layout.kind if layout else ""
    names = {
        place: name
        for place, name in enumerate(sheet.names)
        if (headers.identify(name) or ("", 0))[1] != OWN and not importing.keeps(name)
    }
    has_people = identities(sheet.names) or {"student_id", "bare_id"} & {
        *map(headers.field, sheet.names)
    }
    if kind not in ("", "grades", "wide", "students") or not has_people:
        return ""
    is_unfinished = any(_listed(n, "finals") and not values_in(sheet, p) for p, n in names.items())
    is_graded = any(values_in(sheet, p) or p not in names for p in grades)
    # A registrar's class sheet has the parts beside the result, and a roster their empty columns.
    if (
        has_course
        and grades
        and not (is_graded and is_unfinished and "term" not in map(headers.field, sheet.names))
    ):
        return ""
    signs = "pieces_of_work" if kind != "wide" else "parts_of_term"
    for place, name in names.items():
        values = values_in(sheet, place)[:LOOKED_AT]
        is_scored = _listed(name, signs) and any(map(score_of, values))
        if values and (is_scored or is_meeting(name, values)):
            return name
    return ""


def _telling_name(sheet: Sheet) -> tuple[str, str]:
    """The name of the sheet or file, and its word for a piece of work."""
    for name in filter(None, (sheet.grid.sheet, sheet.grid.file)):
        words = re.split(r"[\W_]+", PurePath(name).stem)
        if not any(_listed(word, "whole_courses") or _listed(word, "asides") for word in words):
            for word in (word for word in words if _listed(word, "file_names")):
                return name, word
    return "", ""
