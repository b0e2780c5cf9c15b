"""Which column holds which field: by its header and, where headers are loose, by its values."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from storage.errors import Refusal
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import OWN, Headers, bare
from storage.importing.options import Importing
from storage.importing.values import cells
from storage.importing.values.results import setting
from storage.importing.vocabulary import (
    fold,
    is_blank,
    is_listed,
    meanings,
    number,
    plain,
    shipped,
    value_words,
)

FLAGS = ("status", "remark", "void_flag", "repeat_flag", "yes_no_flag")
COURSE = {"course_id", "course_title", "course", "subject", "number"}
ABOUT_COURSES = {*COURSE, "credits", "prerequisites"}
ABOUT_STUDENTS = {"grade", "term", "year", "cohort", "class", "advisor_id", "last_name"}
CHANGES_OF_MAJOR = 1.2  # programmes per student, at most

_COURSE_NUMBER = r"\d{1,4}[A-Za-z]{0,2}|\d+\.0"
_AROUND_A_FLAG = re.compile(r"^是否|^is[ _]|[ _](flag|ind)$|标志$|标记$|註記$|\?$")

Fields = dict[str, list[int]]
Ranked = dict[str, list[tuple[int, int]]]  # by field, each column's rank and place


class Unsettled(Refusal):
    """A sheet cannot be read until the operator says what a column or the whole file is."""

    def __init__(
        self, sheet: Sheet, cause: str, field: str = "", kind: str = "", header: str = ""
    ) -> None:
        found = ", ".join(f'"{name[:40]}"' for name in sheet.names[:20] if name)
        more = ", …" if len(sheet.names) > 20 else ""
        super().__init__(f"{sheet.grid.source}: {cause}. The columns found are {found}{more}.")
        self.sheet, self.field, self.kind, self.header = sheet, field, kind, header


def fields_of(sheet: Sheet, importing: Importing, headers: Headers) -> Fields:
    ranked: Ranked = {}
    for place, name in enumerate(sheet.names):
        if (known := headers.identify(name)) and known[0] != "ignore":
            ranked.setdefault(known[0], []).append((known[1], place))
        elif not known and flag_word(name) and _all_are(sheet, place, "answers"):
            ranked.setdefault("yes_no_flag", []).append((0, place))
    _find_programmes(sheet, ranked, headers)
    fields = {field: _chosen(sheet, field, found) for field, found in ranked.items() if found}
    if others := [p for _, p in sorted(ranked.get("grade", ())) if p not in fields["grade"]]:
        fields["other_grade"] = [*fields.get("other_grade", ()), *others]
    _drop_namesakes(sheet, fields, headers)
    _find_sections(sheet, fields, ranked)
    date = fields.pop("date", None)
    if date and not ({"term", "year"} & {*fields, *sheet.context} or importing.term):
        fields["term"] = date
    _settle_ids(sheet, fields, headers)
    _settle_course(sheet, fields, headers)
    if "role" in fields and "teacher_id" in fields:
        fields.setdefault("staff_id", fields["teacher_id"])
    is_about_people = fields.keys() & {"student_id", "staff_id", "grade", "term"}
    if "name" in fields and fields.keys() & COURSE and not is_about_people:
        fields.setdefault("course_title", fields.pop("name"))
    if "grade" in fields and not (COURSE & {*fields, *sheet.context} or importing.course):
        name = sheet.names[fields["grade"][0]]
        if is_listed(name, "weak_grades") and not is_settled(name, headers):
            del fields["grade"]
    if "grade" not in fields:
        fields.pop("other_grade", None)
        fields.pop("letter_grade", None)
    return fields


def flag_word(header: str) -> str:
    """The flag that a yes stands for under a header such as "Deferred?" or 是否缓考."""
    word = _AROUND_A_FLAG.sub("", plain(header).casefold())
    flags = meanings(shipped("grades")) | meanings(shipped("statuses"))
    telling = ("resit", "retake", "withdrawn", "no_result", "void", "zero", "exempt", "condoned")
    return word if len(word) > 1 and flags.get(fold(word)) in telling else ""


def count(sheet: Sheet, *places: int) -> int:
    """How many different values these columns hold together."""
    return len(cells.groups([sheet.body[place] for place in places])[1]) if len(sheet.body) else 0


def _values(sheet: Sheet, place: int) -> Iterator[str]:
    return (
        text
        for text in cells.distinct(sheet.body[place])
        if not is_blank(text) and not is_listed(text, "totals")
    )


def _all_are(sheet: Sheet, place: int, words: str) -> bool:
    known = [fold(text).rstrip(".") in value_words(words) for text in _values(sheet, place)]
    return bool(known) and all(known)


def _all_match(sheet: Sheet, place: int, pattern: str) -> bool:
    values = list(_values(sheet, place))
    return bool(values) and all(re.fullmatch(pattern, text) for text in values)


def is_settled(name: str, headers: Headers) -> bool:
    """The operator's headers and the tidy ones mean what they say."""
    field, rank = headers.identify(name) or ("", 0)
    return rank == OWN or (name == field and field in ("course_id", "course_title", "term"))


def _find_programmes(sheet: Sheet, ranked: Ranked, headers: Headers) -> None:
    """In much of the world a student stays on one "course", and takes modules or subjects."""
    students = sorted(ranked.get("student_id") or ranked.get("bare_id") or [])
    named = [(f, rank, place) for f in sorted(COURSE) for rank, place in ranked.get(f, ())]
    units = [place for _, _, place in named if is_listed(sheet.names[place], "course_units")]
    for field, rank, place in named if students and units else ():
        name, student = sheet.names[place], students[0][1]
        if not bare(name).startswith("course") or is_settled(name, headers):
            continue
        if "subject" in ranked and _all_match(sheet, place, _COURSE_NUMBER):
            continue
        taken = count(sheet, student, place)
        is_kept = taken <= CHANGES_OF_MAJOR * count(sheet, student)
        if is_kept and any(count(sheet, student, unit) > taken for unit in units):
            ranked[field].remove((rank, place))
            ranked.setdefault("program", []).append((1000 + place, place))


def _chosen(sheet: Sheet, field: str, found: list[tuple[int, int]]) -> list[int]:
    # A preferred header over an empty column gives way to the next that holds something.
    holding = [(rank, p) for rank, p in found if rank == OWN or cells.filled(sheet.body[p]).any()]
    best = min(holding or found)[0]
    places = [p for rank, p in holding or found if rank == best]
    if field in (*FLAGS, "other_grade"):
        return [place for _, place in found]
    if best == OWN and field in ("course_id", "term"):
        return places
    for place in places[1:]:
        if (cells.texts(sheet.body[place]) != cells.texts(sheet.body[places[0]])).any():
            cause = f"columns {places[0] + 1} and {place + 1} both hold {field}, and differ"
            raise Unsettled(sheet, f"{cause}. Rename or delete the one that is not meant")
    return places[:1]


def _drop_namesakes(sheet: Sheet, fields: Fields, headers: Headers) -> None:
    """A title may be Mr, a year may be a year of study, and a syllabus counts its semesters."""
    if "course_title" in fields and _all_are(sheet, fields["course_title"][0], "salutations"):
        del fields["course_title"]
    is_syllabus = not fields.keys() & {"student_id", "grade", "section", "teacher_id", "schedule"}
    for field in ("year", "term") if is_syllabus else ("year",):
        is_loose = field in fields and not is_settled(sheet.names[fields[field][0]], headers)
        is_counted = is_loose and _all_match(sheet, fields[field][0], r"1?\d|[IVX]+")
        if is_counted and (field == "year" or "year" not in fields):
            del fields[field]


def _find_sections(sheet: Sheet, fields: Fields, ranked: Ranked) -> None:
    """In a timetable, a finer second code, like 課號 beside 課程代碼, numbers the sections."""
    if "section" in fields or "student_id" in fields or not {"schedule", "days"} & fields.keys():
        return
    for _, place in ranked.get("course_id", ()):
        codes = fields["course_id"]
        if place not in codes and count(sheet, place) == count(sheet, place, *codes):
            fields["section"] = [place]


def _settle_ids(sheet: Sheet, fields: Fields, headers: Headers) -> None:
    """A bare "ID" means what the other columns leave it, and "Student" may be a name."""
    ids, students = fields.pop("bare_id", None), fields.get("student_id")
    if not ids:
        return
    is_row_number = bool(fields.keys() & COURSE) and counts_rows(sheet.body[ids[0]])
    if students:
        is_own = is_settled(sheet.names[students[0]], headers)
        are_names = bare(sheet.names[students[0]]) == "student" and not is_own
        if are_names and _all_match(sheet, students[0], r"\D+") and not is_row_number:
            fields.setdefault("name", students)
            fields["student_id"] = ids
    elif "role" in fields:
        fields.setdefault("staff_id", ids)
    elif fields.keys() & ABOUT_COURSES and not fields.keys() & ABOUT_STUDENTS:
        fields.setdefault("course_id", ids)
    elif not is_row_number:
        fields["student_id"] = ids


def counts_rows(column: pd.Series) -> bool:
    numbers = cells.lookup(column, number, float)
    return len(numbers) > 1 and numbers[0] <= 1 and bool((np.diff(numbers) == 1).all())


def _settle_course(sheet: Sheet, fields: Fields, headers: Headers) -> None:
    """101 is a course only with its subject or department; a subject alone may be the course."""
    department = fields.pop("department", None)
    if department and _is_the_students(sheet, fields, department[0]):
        department = None
    holder = next((field for field in ("course_id", "number", "course") if field in fields), "")
    place = fields[holder][0] if holder else 0
    is_loose = holder and not is_settled(sheet.names[place], headers)
    if is_loose and _all_match(sheet, place, _COURSE_NUMBER):
        if department and holder != "course_id":
            fields.setdefault("subject", department)
        prefix = fields.get("subject")
        if prefix and (holder != "course_id" or _all_match(sheet, prefix[0], r"[A-Z& ]{1,8}")):
            fields["number"] = fields.pop(holder)
        elif department and count(sheet, place, department[0]) > count(sheet, place):
            raise _shared_numbers(sheet, place, department[0])
    if "course_id" not in fields and {"subject", "number"} <= fields.keys():
        return
    subject, code = fields.pop("subject", None), fields.pop("number", None)
    if code and "course_id" not in fields and bare(sheet.names[code[0]]) != "number":
        fields["course_id"] = code
    if subject and "course_id" not in fields:
        title = fields.get("course_title")
        is_field_of_study = title and count(sheet, title[0]) >= 1.2 * count(sheet, subject[0])
        if not is_field_of_study:
            fields.setdefault("course", subject)


def _is_the_students(sheet: Sheet, fields: Fields, place: int) -> bool:
    if "student_id" not in fields:
        return False
    student = fields["student_id"][0]
    return count(sheet, student, place) == count(sheet, student) <= len(sheet.body) / 3


def _shared_numbers(sheet: Sheet, place: int, department: int) -> Unsettled:
    both = " and ".join(
        setting("exports.columns", sheet.names[half], '"course_id"') for half in (department, place)
    )
    return Unsettled(
        sheet,
        f'the same "{sheet.names[place]}" occurs under more than one "{sheet.names[department]}". '
        f"If those are different courses, add {both}; if they are one, only the second line",
    )
