"""Which column holds which field, and what kind of file that makes a sheet."""

import fnmatch
import re
from dataclasses import dataclass

import numpy as np

from storage.errors import Refusal
from storage.exports import cells
from storage.exports.headers import OWN, Headers, bare
from storage.exports.options import Importing
from storage.exports.results import Grader, setting
from storage.exports.sheets import Sheet
from storage.exports.vocabulary import is_blank, is_listed, number

FLAGS = ("status", "remark", "void_flag", "repeat_flag")
COURSE = {"course_id", "course_title", "course", "subject", "number"}
ABOUT_COURSES = {*COURSE, "credits", "prerequisites"}
ABOUT_STUDENTS = {"grade", "term", "year", "cohort", "class", "advisor_id", "last_name"}
PERSON = ("student_id", "name", "first_name", "last_name", "program", "cohort", "class")
OF_COURSE = (*sorted(COURSE), "credits", "category")
FIELDS_OF = {
    "grades": (
        *PERSON, *OF_COURSE, *FLAGS, "term", "year", "end_term", "grade", "resit_grade",
        "retake_grade", "attempt", "try_number", "section", "teacher_id",
    ),
    "wide": (*PERSON, "term", "year"),
    "students": (*PERSON, "term", "year", "status", "student_status", "advisor_id"),
    "courses": (*OF_COURSE, "program", "prerequisites", "same_as", "repeatable"),
    "offerings": (*sorted(COURSE), "term", "year", "section", "teacher_id", "schedule", "rating"),
    "staff": (
        "staff_id", "role", "name", "first_name", "last_name", "program", "course_id", "course",
    ),
    "activity": (*PERSON, "term", "year"),
}  # fmt: skip
NEEDS = {
    "grades": ("student_id", "course_id", "term"),
    "wide": ("student_id", "term"),
    "students": ("student_id",),
    "courses": ("course_id",),
    "offerings": ("course_id", "term"),
    "staff": ("staff_id", "role"),
    "activity": ("student_id", "term"),
}
WHOLE_FILE = {"student_id": "student", "course_id": "course", "term": "term"}
_COURSE_HEADER = re.compile(r"[A-Z]{2,6}[- ]?\d{3,5}\b|\[\w+\].|.+/.+/[\d.]+$", re.IGNORECASE)

Fields = dict[str, list[int]]


class Unsettled(Refusal):
    """A sheet cannot be read until the operator says what a column or the whole file is."""

    def __init__(self, sheet: Sheet, cause: str, field: str = "", kind: str = "") -> None:
        found = ", ".join(f'"{name[:40]}"' for name in sheet.names[:30] if name)
        more = ", …" if len(sheet.names) > 30 else ""
        super().__init__(f"{sheet.grid.source}: {cause}. The columns found are {found}{more}.")
        self.sheet, self.field, self.kind = sheet, field, kind


@dataclass(frozen=True)
class Layout:
    kind: str
    fields: Fields  # the places of each field's columns
    others: list[int]  # the courses of a wide sheet, the measures of activity, a student's traits


def declared_kind(sheet: Sheet, importing: Importing) -> str:
    names = (sheet.grid.file.casefold(), sheet.grid.sheet.casefold())
    for pattern, kind in importing.kinds.items():
        if any(
            n == pattern.casefold() or fnmatch.fnmatch(n, pattern.casefold()) for n in names if n
        ):
            return kind
    return ""


def layout_of(sheet: Sheet, importing: Importing, grader: Grader) -> Layout:
    headers = Headers(importing)
    fields = _fields(sheet, headers)
    _settle_loose_headers(sheet, fields, importing, headers)
    unknown = [p for p, name in enumerate(sheet.names) if name and not headers.field(name)]
    marks = [
        place
        for place in unknown
        if not _sums_up(sheet.names[place]) and _holds_marks(sheet, place, grader)
    ]
    kind = declared_kind(sheet, importing) or _kind(sheet, fields, unknown, marks, importing)
    used = {field: places for field, places in fields.items() if field in FIELDS_OF[kind]}
    if kind == "students" and "term" not in used:
        used.pop("year", None)
    _check_needs(sheet, kind, used, importing)
    if kind == "grades" and "grade" not in used:
        near = [place for place, name in enumerate(sheet.names) if is_listed(name, "near_grades")]
        _check_roster(
            sheet, marks + [p for p in near if not _is_disowned(sheet.names[p], headers)], grader
        )
    taken = {place for places in used.values() for place in places}
    spare = [
        place
        for place, name in enumerate(sheet.names)
        if name and place not in taken and not _is_disowned(name, headers)
        if not is_listed(name, "private")
    ]
    return Layout(kind, used, {"wide": marks, "students": spare, "activity": spare}.get(kind, []))


def _is_disowned(name: str, headers: Headers) -> bool:
    return headers.identify(name) == ("ignore", OWN)


def _fields(sheet: Sheet, headers: Headers) -> Fields:
    ranked: dict[str, list[tuple[int, int]]] = {}
    for place, name in enumerate(sheet.names):
        if (known := headers.identify(name)) and known[0] != "ignore":
            ranked.setdefault(known[0], []).append((known[1], place))
    fields: Fields = {}
    for field, found in ranked.items():
        # A preferred header over an empty column gives way to the next that holds something.
        holding = [
            (rank, p) for rank, p in found if rank == OWN or cells.filled(sheet.body[p]).any()
        ]
        best = min(holding or found)[0]
        places = [p for rank, p in holding or found if rank == best or field in FLAGS]
        if field not in FLAGS and not (best == OWN and field in ("course_id", "term")):
            _check_twins(sheet, field, places)
            places = places[:1]
        fields[field] = places
    return fields


def _check_twins(sheet: Sheet, field: str, places: list[int]) -> None:
    for place in places[1:]:
        if (cells.texts(sheet.body[place]) != cells.texts(sheet.body[places[0]])).any():
            cause = f"columns {places[0] + 1} and {place + 1} both hold {field}, and differ"
            raise Unsettled(sheet, f"{cause}. Rename or delete the one that is not meant")


def _settle_loose_headers(
    sheet: Sheet, fields: Fields, importing: Importing, headers: Headers
) -> None:
    """Headers such as "ID", "Subject" and "Score" mean what the other columns leave them."""
    if (ids := fields.pop("bare_id", None)) and "student_id" not in fields:
        if "role" in fields:
            fields.setdefault("staff_id", ids)
        elif fields.keys() & ABOUT_COURSES and not fields.keys() & ABOUT_STUDENTS:
            fields.setdefault("course_id", ids)
        elif not (fields.keys() & COURSE and _counts_rows(sheet, ids[0])):
            fields["student_id"] = ids
    if "course_id" in fields or not {"subject", "number"} <= fields.keys():
        subject, code = fields.pop("subject", None), fields.pop("number", None)
        if code and "course_id" not in fields and bare(sheet.names[code[0]]) != "number":
            fields["course_id"] = code
        if subject and "course_id" not in fields:
            fields.setdefault("course", subject)
    if "role" in fields and "teacher_id" in fields:
        fields.setdefault("staff_id", fields["teacher_id"])
    if (
        "name" in fields
        and fields.keys() & COURSE
        and not fields.keys() & {"student_id", "staff_id", "grade", "term"}
    ):
        fields.setdefault("course_title", fields.pop("name"))
    if "grade" in fields and not _names_a_course(sheet, fields, importing):
        name = sheet.names[fields["grade"][0]]
        if is_listed(name, "weak_grades") and headers.identify(name) != ("grade", OWN):
            del fields["grade"]


def _counts_rows(sheet: Sheet, place: int) -> bool:
    numbers = cells.lookup(sheet.body[place], number, float)
    return len(numbers) > 1 and numbers[0] <= 1 and bool((np.diff(numbers) == 1).all())


def _names_a_course(sheet: Sheet, fields: Fields, importing: Importing) -> bool:
    return bool(COURSE & {*fields, *sheet.context} or importing.course)


def _sums_up(name: str) -> bool:
    return is_listed(name, "totals") or is_listed(name, "not_courses")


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


def _kind(
    sheet: Sheet, fields: Fields, unknown: list[int], marks: list[int], importing: Importing
) -> str:
    has_term = "term" in fields
    if "staff_id" in fields and "student_id" not in fields and ("role" in fields or not has_term):
        return "staff"
    if "student_id" not in fields:
        if "grade" in fields or (fields.keys() & COURSE and "student_id" in sheet.context):
            return "grades"
        if fields.keys() & COURSE:
            scheduled = has_term or fields.keys() & {"section", "schedule"}
            return "offerings" if scheduled else "courses"
        line = setting("exports.columns", "HEADER", '"student_id"')
        raise Unsettled(
            sheet,
            f"no column names a student or a course. Say which does, like {line}; "
            "if the headers look garbled, set `encoding` under [exports]",
            "student_id",
        )
    if fields.keys() & COURSE:
        return "grades"
    if _is_wide(sheet, fields, unknown, marks):
        return "wide"
    if "grade" in fields:
        return "grades"
    is_only_about_students = not unknown and fields.keys() <= {*FIELDS_OF["students"]}
    if (
        is_only_about_students
        and importing.course
        and fields.keys() <= {"student_id", "name", "term"}
    ):
        return "grades"  # one class's roster
    has_measures = len(fields) < sum(map(bool, sheet.names)) or not is_only_about_students
    return "activity" if has_term and has_measures else "students"


def _is_wide(sheet: Sheet, fields: Fields, unknown: list[int], marks: list[int]) -> bool:
    like_courses = sum(bool(_COURSE_HEADER.match(sheet.names[place])) for place in marks)
    if 2 * like_courses > len(marks):
        return True
    candidates = [place for place in unknown if not _sums_up(sheet.names[place])]
    marks = [place for place in marks if cells.filled(sheet.body[place]).any()]
    if len(marks) < 2 or 3 * len(marks) < 2 * len(candidates):
        return False
    if fields.keys() & {"grade", "advisor_id", "status", "student_status"}:
        return False
    if "term" not in fields:
        # Headers written as identifiers, like entrance_score, are not the names of courses.
        are_identifiers = all(re.fullmatch("[a-z_]+", sheet.names[place]) for place in marks)
        return not (are_identifiers and fields.keys() & {"program", "cohort", "name"})
    # A student, a term and numbers are activity, unless they come as a class sheet does.
    is_tidy = bare(sheet.names[fields["student_id"][0]]) == "studentid"
    return not is_tidy and ("name" in fields or len(candidates) < len(unknown))


def _check_needs(sheet: Sheet, kind: str, fields: Fields, importing: Importing) -> None:
    given = {*fields, *sheet.context} | {
        f for f, own in WHOLE_FILE.items() if getattr(importing, own)
    }
    given |= {"course_id"} if given & COURSE else set()
    given |= {"term"} if "year" in given else set()
    for field in (field for field in NEEDS[kind] if field not in given):
        remedy = "Say which does, like " + setting("exports.columns", "HEADER", f'"{field}"')
        if own := WHOLE_FILE.get(field):
            example = "2026-1" if field == "term" else "ID"
            remedy += f", or give the whole file's {own} with --{own} or "
            remedy += f'`{own} = "{example}"` under [exports]'
        if kind == "wide" or field == "course_id":
            other = "students" if kind == "wide" else "wide"
            what = "its columns are no courses" if kind == "wide" else "it has a column per course"
            remedy += f"; if {what}, add " + setting("exports.kinds", sheet.grid.file, f'"{other}"')
        what = "a sheet with a column per course" if kind == "wide" else f"a {kind} file"
        raise Unsettled(
            sheet, f"this is {what}, but no column holds {field}. {remedy}", field, kind
        )


def _check_roster(sheet: Sheet, marks: list[int], grader: Grader) -> None:
    """Grades under an unknown header must not pass for a roster."""
    for place in marks:
        results = [grader.read(text) for text in cells.distinct(sheet.body[place])[:200] if text]
        numbers = [number(text) or 0 for text in cells.distinct(sheet.body[place])[:200]]
        if results and max(numbers) <= 2 * max(grader.scale.max, 100):
            line = setting("exports.columns", sheet.names[place], '"grade"')
            cause = f'no column is known to hold the grade, but "{sheet.names[place]}" may'
            raise Unsettled(
                sheet, f'{cause}. Add {line}, or "ignore" if this is a roster', "grade", "grades"
            )
