"""Columns that are not read, though they may decide what a row is or what its mark means."""

import re
from collections.abc import Sequence

import numpy as np

from storage.importing.columns.layout import MANY_ROWS_EACH, Layout, declared_kind
from storage.importing.columns.mapping import (
    COURSE,
    Fields,
    Unsettled,
    count,
    counts_rows,
    is_settled,
)
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import OWN, Headers
from storage.importing.options import Importing
from storage.importing.values import cells
from storage.importing.values.results import Grader, setting
from storage.importing.vocabulary import is_blank, is_listed, number

LOOKED_AT = 200  # different values of a column
NEARLY_ALL = 0.9
_SUBJECT = re.compile(r"[A-Z& ]{1,8}")
_LONG_NUMBER = re.compile(r"[A-Z]?\d{3,4}[A-Za-z]{0,2}")
_ANY_NUMBER = re.compile(r"[A-Z]?\d{1,5}[A-Za-z]{0,2}")


def may_matter(name: str, headers: Headers) -> bool:
    """Of an unread column: nobody has said what it is, and it is no everyday extra."""
    field, rank = headers.identify(name) or ("", 0)
    if field:
        return rank != OWN and (field in COURSE or is_listed(name, "number_columns"))
    return bool(name) and not any(is_listed(name, words) for words in ("harmless", "private"))


def strange_columns(sheet: Sheet, layout: Layout | None, headers: Headers) -> list[int]:
    taken = {place for places in layout.fields.values() for place in places} if layout else ()
    return [p for p, name in enumerate(sheet.names) if p not in taken and may_matter(name, headers)]


def check_unread(sheet: Sheet, layout: Layout, importing: Importing, grader: Grader) -> None:
    if sheet.body.empty:
        return
    headers, fields = Headers(importing), layout.fields
    strange = strange_columns(sheet, layout, headers)
    _check_course_numbers(sheet, fields, strange, headers)
    _check_subjects(sheet, fields, strange, headers)
    if layout.kind != "grades" and not declared_kind(sheet, importing):
        _check_no_students(sheet, layout, strange, headers)
    if "grade" in fields:
        _check_maximum(sheet, strange, grader)
        others = [p for p in fields.get("other_grade", ()) if _is_unmapped(sheet, p, headers)]
        _check_results(sheet, fields, strange, others, grader)


def _is_unmapped(sheet: Sheet, place: int, headers: Headers) -> bool:
    return (headers.identify(sheet.names[place]) or ("", 0))[1] != OWN


def values_in(sheet: Sheet, place: int) -> list[str]:
    return [text for text in cells.distinct(sheet.body[place]) if not is_blank(text)]


def _follows(sheet: Sheet, place: int, owner: Sequence[int]) -> bool:
    """The column says something of the owner, such as the student, who has several rows."""
    owners = count(sheet, *owner) if owner else len(sheet.body)
    return MANY_ROWS_EACH * owners <= len(sheet.body) and count(sheet, place, *owner) == owners


def _check_course_numbers(
    sheet: Sheet, fields: Fields, strange: list[int], headers: Headers
) -> None:
    """MATH is no course if 101 stands beside it."""
    held = fields.get("course_id") or fields.get("course") or ()
    if len(held) != 1 or not strange:
        return
    subject, subjects = held[0], values_in(sheet, held[0])
    is_subject = headers.field(sheet.names[subject]) == "subject"
    are_codes = all(map(_SUBJECT.fullmatch, subjects))
    for place in strange if is_subject or are_codes else ():
        name, values = sheet.names[place], values_in(sheet, place)
        is_named = is_listed(name, "number_columns")
        divides = count(sheet, subject, place) > count(sheet, subject)
        is_retaken = divides and _are_retaken(sheet, fields, subject, place)
        is_likely = is_named or (are_codes and is_retaken)
        form = _ANY_NUMBER if is_likely and is_subject else _LONG_NUMBER
        if not values or sum(map(bool, map(form.fullmatch, values))) < NEARLY_ALL * len(values):
            continue
        are_years = not is_named and all(re.fullmatch(r"(19|20)\d\d", text) for text in values)
        if are_years or counts_rows(sheet.body[place]):
            continue
        is_students = not is_named and _follows(sheet, place, fields.get("student_id", ()))
        if (divides or (is_subject and are_codes)) and not is_students:
            raise _half_an_id(sheet, subject, place)


def _check_subjects(sheet: Sheet, fields: Fields, strange: list[int], headers: Headers) -> None:
    """Nor is 101, if MATH stands beside it."""
    held = fields.get("course_id") or fields.get("course") or ()
    if len(held) != 1 or not strange or is_settled(sheet.names[held[0]], headers):
        return
    if not all(map(_ANY_NUMBER.fullmatch, values_in(sheet, held[0]))):
        return
    is_half = headers.field(sheet.names[held[0]]) == "number"
    for place in strange:
        values = values_in(sheet, place)
        if not values or any(letter.isdecimal() for text in values for letter in text):
            continue
        is_subject = is_half and all(map(_SUBJECT.fullmatch, values)) and len(values[0]) > 1
        is_subject = is_subject and not _follows(sheet, place, fields.get("student_id", ()))
        divides = count(sheet, held[0], place) > count(sheet, held[0])
        if divides and (is_subject or _are_retaken(sheet, fields, held[0], place)):
            raise _half_an_id(sheet, held[0], place)


def _are_retaken(sheet: Sheet, fields: Fields, course: int, place: int) -> bool:
    """Without the column, many students would seem to take one course again."""
    key = [*fields.get("student_id", ()), course]
    return len(key) > 1 and NEARLY_ALL * count(sheet, *key, place) > count(sheet, *key)


def _half_an_id(sheet: Sheet, read: int, unread: int) -> Unsettled:
    names = [sheet.names[read], sheet.names[unread]]
    lines = " and ".join(setting("exports.columns", name, '"course_id"') for name in names)
    return Unsettled(
        sheet,
        f'"{names[0]}" alone would name the course, but "{names[1]}" is not read and holds values '
        f'like "{values_in(sheet, unread)[0]}". If they tell courses apart, add {lines}; '
        f'if not, map "{names[1]}" to "ignore"',
        "course_id",
        header=", ".join(names),
    )


def _check_no_students(sheet: Sheet, layout: Layout, strange: list[int], headers: Headers) -> None:
    """Grades or a roster under unknown headers must not pass for a list of courses."""
    if not strange:
        return
    read = [place for places in layout.fields.values() for place in places]
    alike = [p for p in strange if headers.resembles(sheet.names[p]) == "student_id"]
    telling = [place for place in strange if not counts_rows(sheet.body[place])]
    if not alike and count(sheet, *read, *telling) < MANY_ROWS_EACH * count(sheet, *read):
        return
    names = ", ".join(f'"{sheet.names[place]}"' for place in telling[:8])
    header = sheet.names[alike[0]] if alike else ""
    line = setting("exports.columns", header or "HEADER", '"student_id"')
    kind = setting("exports.kinds", sheet.grid.sheet or sheet.grid.file, f'"{layout.kind}"')
    raise Unsettled(
        sheet,
        f"no column is known to hold the student or the grade, but this may be a grades file: "
        f"{names} would go unread. Say which columns hold them, like {line}; only if it lists "
        f"{layout.kind} and no students, add {kind}",
        "student_id",
        "grades",
        header,
    )


def _check_maximum(sheet: Sheet, strange: list[int], grader: Grader) -> None:
    """40 out of 50 is no 40 per cent."""
    for place in (place for place in strange if is_listed(sheet.names[place], "maximum_columns")):
        name, top = sheet.names[place], grader.scale.max
        other = [text for text in values_in(sheet, place) if number(text) not in (None, 0, top)]
        if other and not grader.has_letters:
            line = setting("exports.columns", name, '"ignore"')
            raise Unsettled(
                sheet,
                f'"{name}" says that marks are out of {other[0]}, but the scale runs to {top:g}. '
                "Export final grades on one scale, and set its `max` and `pass` under [grading]; "
                f"only if the marks are on this scale already, add {line}",
            )


def _check_results(
    sheet: Sheet, fields: Fields, strange: list[int], other_grades: list[int], grader: Grader
) -> None:
    if not strange and not other_grades:
        return
    grades = sheet.body[fields["grade"][0]]
    outcome = cells.recode(grades, lambda text: _outcome(text, grader))
    passed = (outcome == "passed").to_numpy()
    for place in (*strange, *other_grades):
        _check_resits(sheet, place, passed, (outcome != "").to_numpy(), grader)
    for place in strange:
        _check_verdicts(sheet, fields, place, passed, grader)


def _outcome(grade: str, grader: Grader) -> str:
    """Blank while there is none to judge by."""
    result = grader.read(grade)
    return "" if result.fault or result.is_open else result.outcome


def _check_resits(
    sheet: Sheet, place: int, passed: cells.Mask, known: cells.Mask, grader: Grader
) -> None:
    """A column with marks for those who did not pass, and for hardly anyone else."""
    name, column = sheet.names[place], sheet.body[place]
    is_named = is_listed(name, "resit_columns")
    given = ~cells.where(column, lambda text: is_blank(text) or number(text) == 0)
    with_fails = (given & known & ~passed).sum()
    is_for_fails = with_fails > 0 and passed.any() and with_fails >= 2 * (given & passed).sum()
    is_for_fails = is_for_fails and given[passed].mean() <= 1 - NEARLY_ALL
    if not is_named and (not is_for_fails or is_listed(name, "not_courses")):
        return
    results = [grader.read(text) for text in cells.distinct(column[given])[:LOOKED_AT]]
    are_grades = sum(not result.fault for result in results) >= NEARLY_ALL * len(results)
    is_yes_or_no = {*cells.distinct(column[given])} <= {"1"}
    if are_grades and not is_yes_or_no and any(r.earns_credit and r.mark >= 0 for r in results):
        line = setting("exports.columns", name, '"resit_grade"')
        cause = f'"{name}" is not read, but seems to hold the marks of resits'
        remedy = f'If it does, add {line}; if not, map it to "ignore"'
        raise Unsettled(sheet, f"{cause}. {remedy}", "resit_grade", "grades", name)


def _check_verdicts(
    sheet: Sheet, fields: Fields, place: int, passed: cells.Mask, grader: Grader
) -> None:
    """A good mark beside "failed" or "annulled" is no pass."""
    column = sheet.body[place]
    denies = np.zeros(len(column), dtype=bool)
    if len(cells.distinct(column)) <= 20:
        # Shorter codes, like F and U, are as likely a sex or a level.
        denies = passed & cells.where(column, lambda t: len(t.encode()) > 3 and grader.denies(t))
    for status in fields.get("status", ()) if denies.any() else ():
        denies &= ~cells.where(sheet.body[status], grader.denies)
    if denies.any() and not _follows(sheet, place, fields.get("student_id", ())):
        name, word = sheet.names[place], cells.distinct(column[denies])[0]
        line = setting("exports.columns", name, '"status"')
        cause = f'"{name}" is no known column, but holds "{word}" beside a passing mark'
        remedy = f'If that overrides the grade, add {line}; if not, map it to "ignore"'
        raise Unsettled(sheet, f"{cause}. {remedy}", "status", "grades", name)
