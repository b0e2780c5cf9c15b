"""What kind of file a sheet is, and whether it has all that this kind needs."""

import fnmatch
import re
from dataclasses import dataclass

import numpy as np

from storage.importing.columns.headers import OWN, Headers, bare
from storage.importing.columns.mapping import COURSE, FLAGS, Fields, Unsettled, count, fields_of
from storage.importing.columns.wide import COURSE_HEADER
from storage.importing.formats.sheets import Sheet
from storage.importing.options import Importing
from storage.importing.values import cells
from storage.importing.values.results import Grader, setting
from storage.importing.vocabulary import is_blank, is_listed, number, shipped
from storage.tables.records import REQUISITES

PERSON = ("student_id", "name", "first_name", "last_name", "program", "cohort", "class")
OF_COURSE = (*sorted(COURSE), "credits", "category")
FIELDS_OF = {
    "grades": (
        *PERSON, *OF_COURSE, *FLAGS, "term", "year", "end_term", "grade", "resit_grade",
        "retake_grade", "other_grade", "letter_grade", "attempt", "try_number", "section",
        "teacher_id",
    ),
    "wide": (*PERSON, "term", "year"),
    "students": (*PERSON, "term", "year", "status", "student_status", "advisor_id"),
    "courses": (*OF_COURSE, "program", *REQUISITES, "same_as", "repeatable"),
    "offerings": (
        *sorted(COURSE), "term", "year", "section", "teacher_id", "schedule", "rating",
        "days", "start_time", "end_time", "periods", "start_date", "end_date", "component", "weeks",
        "room", *REQUISITES,
    ),
    "staff": (
        "staff_id", "role", "name", "first_name", "last_name", "program", "course_id", "course",
        "subject", "number",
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
MANY_ROWS_EACH = 1.5
_IDENTIFIER = re.compile("[a-z_]+")  # like entrance_score, and unlike the name of a course


@dataclass(frozen=True)
class Layout:
    kind: str
    fields: Fields  # the places of each field's columns
    others: list[int]  # the courses of a wide sheet, the measures of activity, a student's traits
    doubts: list[str]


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
    fields = fields_of(sheet, importing, headers)
    _suit_scale(sheet, fields, headers, grader)
    unknown = [p for p, name in enumerate(sheet.names) if name and not headers.field(name)]
    marks = [
        place
        for place in unknown
        if not _sums_up(sheet.names[place]) and _holds_marks(sheet, place, grader)
    ]
    extras = {place for place in unknown if is_listed(sheet.names[place], "harmless")}
    # "Language" may be a course of a class sheet, but a tidy `room` or `login` is none.
    tidy = {place for place in extras if _IDENTIFIER.fullmatch(sheet.names[place])}
    marks = [place for place in marks if place not in tidy]
    kind = declared_kind(sheet, importing) or _kind(sheet, fields, unknown, marks, importing)
    used = {field: places for field, places in fields.items() if field in FIELDS_OF[kind]}
    if kind == "students" and "term" not in used:
        used.pop("year", None)
    _check_needs(sheet, kind, used, importing)
    if kind == "grades" and "grade" not in used:
        near = [place for place, name in enumerate(sheet.names) if is_listed(name, "near_grades")]
        near = [place for place in near if not _is_disowned(sheet.names[place], headers)]
        _check_roster(sheet, [place for place in marks if place not in extras] + near, grader)
    if kind == "grades":
        _check_unread_flags(sheet, used, [p for p in unknown if p not in tidy], grader)
    taken = {place for places in used.values() for place in places}
    spare = [
        place
        for place, name in enumerate(sheet.names)
        if name and place not in taken and not _is_disowned(name, headers)
        if importing.keeps(name) or (kind == "activity" and _is_activity(sheet, place, used))
    ]
    # Under a course's header, cells that cannot be read are a fault and no reason to pass it over.
    courses = [p for p in unknown if p in marks or COURSE_HEADER.match(sheet.names[p])]
    others = {"wide": courses, "students": spare, "activity": spare}.get(kind, [])
    return Layout(kind, used, others, _doubts(sheet, kind, used, marks, importing))


def _is_activity(sheet: Sheet, place: int, fields: Fields) -> bool:
    """Words beside a student's name or programme describe them, as a students file's would."""
    if is_listed(sheet.names[place], "private"):
        return False
    return fields.keys() <= {"student_id", "term", "year"} or any(
        number(text.removesuffix("%")) is not None for text in cells.distinct(sheet.body[place])
    )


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


def _is_disowned(name: str, headers: Headers) -> bool:
    return headers.identify(name) == ("ignore", OWN)


def _doubts(
    sheet: Sheet, kind: str, fields: Fields, marks: list[int], importing: Importing
) -> list[str]:
    names = sheet.names
    if others := fields.get("letter_grade") or fields.get("other_grade"):
        line = setting("exports.columns", names[others[0]], '"grade"')
        return [f'Marks come from "{names[fields["grade"][0]]}". To take others, add {line}.']
    could_be_courses = any(not _IDENTIFIER.fullmatch(names[place]) for place in marks)
    if kind == "activity" and could_be_courses and not declared_kind(sheet, importing):
        line = setting("exports.kinds", sheet.grid.file, '"wide"')
        return [
            "No column names a course, so this file gives no grades. If it should, name the "
            f"columns under [exports.columns] or, for a column per course, add {line}."
        ]
    return []


def _sums_up(name: str) -> bool:
    return any(is_listed(name, words) for words in ("totals", "loose_totals", "not_courses"))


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
    _check_one_row_each(sheet, fields, unknown)
    has_measures = len(fields) < sum(map(bool, sheet.names)) or not is_only_about_students
    is_activity = has_term and has_measures and "advisor_id" not in fields
    return "activity" if is_activity else "students"


def _check_one_row_each(sheet: Sheet, fields: Fields, unknown: list[int]) -> None:
    """Grades under unknown headers must not pass for a list of students."""
    key = [place for field in ("student_id", "year", "term") for place in fields.get(field, ())]
    if len(unknown) > 1 and count(sheet, *key, *unknown) > MANY_ROWS_EACH * count(sheet, *key):
        line = setting("exports.columns", "HEADER", '"course_id"')
        cause = "students have several rows each, but no column holds course_id"
        kind = setting(
            "exports.kinds", sheet.grid.file, '"activity"' if "term" in fields else '"students"'
        )
        remedy = f"Say which does, like {line}; if these are no grades, add {kind}"
        raise Unsettled(sheet, f"{cause}. {remedy}", "course_id", "grades")


def _is_wide(sheet: Sheet, fields: Fields, unknown: list[int], marks: list[int]) -> bool:
    like_courses = sum(bool(COURSE_HEADER.match(sheet.names[place])) for place in marks)
    if 2 * like_courses > len(marks):
        return True
    candidates = [place for place in unknown if not _sums_up(sheet.names[place])]
    marks = [place for place in marks if cells.filled(sheet.body[place]).any()]
    if len(marks) < 2 or 3 * len(marks) < 2 * len(candidates):
        return False
    if fields.keys() & {"grade", "advisor_id", "status", "student_status"}:
        return False
    are_identifiers = all(_IDENTIFIER.fullmatch(sheet.names[place]) for place in marks)
    if "term" not in fields:
        return not (are_identifiers and fields.keys() & {"program", "cohort", "name"})
    written = {text for place in marks for text in cells.distinct(sheet.body[place])}
    if {"A", "B"} <= {text.rstrip("+-") for text in written} and not are_identifiers:
        return True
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
            remedy += f", or give the whole file's {own} with --{own}"
        if kind == "wide" or field == "course_id":
            other = "students" if kind == "wide" else "wide"
            what = "its columns are no courses" if kind == "wide" else "it has a column per course"
            remedy += f"; if {what}, add " + setting("exports.kinds", sheet.grid.file, f'"{other}"')
        if field == "term" and kind == "grades" and "course" in fields and "grade" not in fields:
            line = setting("exports.columns", sheet.names[fields["course"][0]], '"program"')
            remedy += f"; if it lists students and their programmes, add {line}"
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
            remedy = f'If it is the final grade, add {line}; in a roster, map it to "ignore"'
            raise Unsettled(sheet, f"{cause}. {remedy}", "grade", "grades", sheet.names[place])


def _check_unread_flags(sheet: Sheet, fields: Fields, unknown: list[int], grader: Grader) -> None:
    """A 0 or a blank beside "deferred" or "dropped" is neither a fail nor an enrolment."""
    doubtful = np.ones(len(sheet.body), dtype=bool)
    for place in fields.get("grade", ()):
        doubtful = cells.where(sheet.body[place], lambda text: not text or number(text) == 0)
    for place in fields.get("status", ()):
        doubtful &= ~cells.where(sheet.body[place], grader.overrides)
    taken = {place for places in fields.values() for place in places}
    for place in (place for place in unknown if place not in taken and doubtful.any()):
        words = cells.distinct(sheet.body[place][doubtful])
        # Shorter codes, like W and RT, are as likely a campus or a weekday.
        telling = (w for w in words[:200] if len(w.encode()) > 3 and grader.overrides(w))
        if word := next(telling, ""):
            line = setting("exports.columns", sheet.names[place], '"status"')
            cause = f'"{sheet.names[place]}" is no known column, but holds "{word}"'
            remedy = f'If that overrides the grade, add {line}; if not, map it to "ignore"'
            raise Unsettled(sheet, f"{cause}. {remedy}", "status", "grades", sheet.names[place])
