"""A row for each student and course: a result or, without one, an enrolment."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from storage.importing.checks.duplicates import number_attempts
from storage.importing.checks.grades import check_results
from storage.importing.checks.rosters import check_roster, check_unread_flags
from storage.importing.columns.flags import gather_results
from storage.importing.columns.layout import Clues, Layout, is_disowned, is_tidy_extra, or_wide
from storage.importing.columns.mapping import COURSE, FLAGS, Fields
from storage.importing.columns.unread import check_unread
from storage.importing.file_kinds.by_term import BY_TERM
from storage.importing.file_kinds.kind import OF_COURSE, PERSON, FileKind
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import Headers
from storage.importing.merging.doubts import MANY, SEVERAL
from storage.importing.merging.lists import Listing, describe_listing, share
from storage.importing.merging.rules import Comparison, Drops, TableRules, is_open
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import Grader, setting
from storage.importing.vocabulary import is_listed
from storage.tables import records as tables

EXTRA_SITTINGS = {"resit_grade": "2", "retake_grade": "3"}
POSTED_WHEN_CLOSED = 0.95


def _fits(clues: Clues) -> bool:
    fields = clues.fields.keys()
    has_students = "student_id" in fields or "student_id" in clues.sheet.context
    is_class_list = {"student_id"} <= fields <= {"student_id", "name", "term"} and not clues.unknown
    return bool(
        "grade" in fields
        or (fields & COURSE and has_students)
        or (is_class_list and clues.importing.course)
    )


def _advice(sheet: Sheet, fields: Fields, lacking: str) -> str:
    if lacking == "term" and "course" in fields and "grade" not in fields:
        line = setting("exports.columns", sheet.names[fields["course"][0]], '"program"')
        return f"; if it lists students and their programmes, add {line}"
    return or_wide(sheet, fields, lacking)


def _lay_out(clues: Clues, layout: Layout) -> Layout:
    sheet, names, fields = clues.sheet, clues.sheet.names, layout.fields
    if "grade" not in fields:
        headers = Headers(clues.importing)
        marks = [place for place in clues.marks if not is_listed(names[place], "harmless")]
        near = [place for place, name in enumerate(names) if is_listed(name, "near_grades")]
        near = [place for place in near if not is_disowned(names[place], headers)]
        check_roster(sheet, marks + near, clues.grader)
    unknown = [place for place in clues.unknown if not is_tidy_extra(names[place])]
    check_unread_flags(sheet, fields, unknown, clues.grader)
    if others := fields.get("letter_grade") or fields.get("other_grade"):
        line = setting("exports.columns", names[others[0]], '"grade"')
        doubt = f'Marks come from "{names[fields["grade"][0]]}". To take others, add {line}.'
        return replace(layout, doubts=[doubt])
    return layout


def _name_roster(part: Part, sheet: Sheet, layout: Layout, importing: Importing) -> None:
    if "grade" not in part.frame:
        part.label = "roster"


def _sittings(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    yield frame
    for field, attempt in EXTRA_SITTINGS.items():
        if field in frame:
            rows = frame[cells.filled(frame[field])].drop(columns="status", errors="ignore")
            yield rows.assign(grade=rows[field], attempt=cells.constant(attempt, rows.index))


def _numbered(frames: list[pd.DataFrame], grader: Grader, importing: Importing) -> pd.DataFrame:
    stacked = cells.stack(frames, (*tables.attempts.columns, "try_number"))
    return number_attempts(stacked, grader, importing.duplicates)


def _keep_results(rows: Comparison) -> None:
    """A grade and its flags are replaced together, and a result only by a result."""
    before, given, after, grader = rows.before, rows.given, rows.after, rows.grader
    kept = is_open(given, grader) & ~is_open(before, grader)
    for name in ("grade", "status"):
        after[name] = cells.choose(kept, before[name], given[name])
    # A stale roster's credits are not those of the result.
    after["credits"] = cells.choose(
        kept & cells.filled(before["credits"]), before["credits"], after["credits"]
    )


def _left_class(rows: Comparison, absent: cells.Mask) -> Drops:
    enrolled = rows.is_given & ~rows.spared & is_open(rows.given, rows.grader)
    waiting = is_open(rows.after, rows.grader)
    listing = _of_classes(rows.before, rows.after, rows.was_there, enrolled, waiting)
    gone = absent & listing.whole
    if _is_by_student(rows, enrolled, gone):
        note = (
            "Taken as the courses of some students only, such as one year's, since it has no row "
            f"at all for their classmates. Enrolments missing from it stay: {gone.sum():,}."
        )
        return gone & False, (note,)
    return gone, (*describe_listing(listing, int(gone.sum()), "the whole class list", "dropped"),)


def _is_by_student(rows: Comparison, enrolled: cells.Mask, gone: cells.Mask) -> bool:
    """It has whole timetables of a minority, and the many that it lacks are all other people."""
    if gone.sum() < MANY:
        return False
    student, _ = cells.groups([rows.before["term"], rows.before["student_id"]])
    is_listed = cells.any_in_group(student, enrolled)
    listed, known = (len(np.unique(student[mask])) for mask in (enrolled, rows.was_there))
    has_timetables = enrolled.sum() >= SEVERAL * listed
    return bool(has_timetables and 2 * listed < known and not (gone & is_listed).any())


def _of_classes(
    before: pd.DataFrame,
    after: pd.DataFrame,
    stored: cells.Mask,
    enrolled: cells.Mask,
    waiting: cells.Mask,
) -> Listing:
    """`enrolled` are the rows that the file gives no result; a file of results is no roster."""
    has_section = cells.filled(before["section"])
    names = before[["course_id", "term"]].assign(
        section=cells.choose(has_section, before["section"], before["teacher_id"])
    )
    group, _ = cells.groups([*(names[name] for name in names), before["attempt"]])
    term, _ = cells.groups([before["term"]])
    posted = stored & ~waiting
    is_over = (share(term, posted, stored) >= POSTED_WHEN_CLOSED) & (
        share(group, posted, stored) > 0.5
    )
    # Those who move to another section say nothing of who is left in this one.
    stays = ~has_section | (cells.texts(before["section"]) == cells.texts(after["section"]))
    whole = (share(group, enrolled & stays, stored) > 0.5) & ~is_over
    is_known = cells.any_in_group(cells.groups([before["term"], before["course_id"]])[0], stored)
    touched = enrolled & is_known & ~is_over
    in_list = cells.any_in_group(cells.groups([before["term"], before["course_id"]])[0], whole)
    return Listing(whole, touched & ~whole & (stored | ~in_list), names)


ATTEMPTS = TableRules(
    tables.attempts,
    "grades and enrolments",
    strict=("credits",),
    conflict_advice='; if they are resits, add an attempt column or set `duplicates = "resits"`'
    " under [exports]",
    stack=_numbered,
    settle=_keep_results,
    drops=_left_class,
    droppable=lambda rows: is_open(rows.after, rows.grader),
    may_be_cut_short=True,
)
_NEEDS = ("student_id", "course_id", "term")
_OPTIONAL = (
    *PERSON, *OF_COURSE, *FLAGS, "year", "end_term", "grade", *EXTRA_SITTINGS, "other_grade",
    "letter_grade", "attempt", "try_number", "section", "teacher_id",
)  # fmt: skip
KIND = FileKind(
    name="grades",
    sample="student_id,term,course_id,grade\nS1,2025-1,CS101,80\n",
    needs=_NEEDS,
    optional=_OPTIONAL,
    from_context=_NEEDS + _OPTIONAL,
    fills_down=True,
    fits=_fits,
    lay_out=_lay_out,
    check_columns=check_unread,
    gather=gather_results,
    finish=_name_roster,
    check_rows=check_results,
    tables={ATTEMPTS: _sittings, **BY_TERM},
    advice=_advice,
)
