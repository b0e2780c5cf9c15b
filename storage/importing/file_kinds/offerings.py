"""The timetable: a row for each section of a course in a term, or for each of its meetings."""

import re

import numpy as np

from storage.importing.columns.layout import Clues, or_wide
from storage.importing.columns.mapping import COURSE
from storage.importing.columns.meetings import gather_meetings
from storage.importing.columns.unread import check_unread
from storage.importing.file_kinds.by_term import BY_TERM
from storage.importing.file_kinds.kind import DESCRIPTION, FileKind, as_they_are
from storage.importing.merging.doubts import SEVERAL
from storage.importing.merging.lists import Listing, describe_listing, share
from storage.importing.merging.rules import Comparison, Drops, TableRules
from storage.importing.values import cells
from storage.tables import records as tables
from storage.tables.records import ABOUT, REQUISITES


def _fits(clues: Clues) -> bool:
    fields = clues.fields.keys()
    return bool(fields & COURSE and fields & {"term", "section", "schedule"})


def _follow_schedule(rows: Comparison) -> None:
    """Weeks and rooms describe a schedule, and do not outlast it."""
    before, given, after = rows.before, rows.given, rows.after
    timed = cells.filled(given["schedule"])
    moved = timed & (cells.texts(given["schedule"]) != cells.texts(before["schedule"]))
    moved &= cells.filled(before["schedule"])
    for name in ("component", "weeks", "room"):
        stale = timed if name in rows.absence.columns else moved
        if name == "component":  # a lab stays a lab, unless the row held several
            stale = stale & cells.where(before[name], lambda text: ";" in text)
        after[name] = cells.choose(stale, given[name], after[name])


def _no_longer_offered(rows: Comparison, absent: cells.Mask) -> Drops:
    term, _ = cells.groups([rows.before["term"]])
    whole = share(term, rows.is_given, rows.was_there) > 0.5
    added = rows.is_given & ~whole & cells.any_in_group(term, rows.was_there)
    # No department withdraws all its courses: the file is the other departments'.
    subjects = cells.recode(rows.before["course_id"], lambda code: re.split(r"\d", code)[0])
    subject, _ = cells.groups([rows.before["term"], subjects])
    _, each_course = cells.groups([rows.before["term"], rows.before["course_id"]])
    is_department = np.bincount(subject[each_course])[subject] >= SEVERAL
    elsewhere = absent & whole & is_department & ~cells.any_in_group(subject, rows.is_given)
    listing, gone = Listing(whole, added, rows.before[["term"]]), absent & whole & ~elsewhere
    names = ", ".join(cells.distinct(subjects[elsewhere]))
    kept = [f"It has no course at all of {names}, so their offerings stay."] * bool(elsewhere.any())
    words = ("all the offerings", "no longer offered", "the offerings of ")
    return gone, (*describe_listing(listing, int(gone.sum()), *words), *kept)


OFFERINGS = TableRules(
    tables.offerings,
    "offerings",
    strict=REQUISITES,
    settle=_follow_schedule,
    drops=_no_longer_offered,
    may_be_cut_short=True,
)
KIND = FileKind(
    name="offerings",
    sample="term,course_id,section,schedule\n2025-1,CS101,1,Mon 09:00-10:30\n",
    needs=("course_id", "term"),
    optional=(
        *sorted(COURSE), "year", "section", "teacher_id", "schedule", "rating", "days",
        "start_time", "end_time", "periods", "start_date", "end_date", "component", "weeks",
        "room", *REQUISITES, *ABOUT,
    ),
    readings={"description": DESCRIPTION},
    from_context=("course_id", "term", "year", "section"),
    fills_down=True,
    fits=_fits,
    check_columns=check_unread,
    gather=lambda part, body, layout: gather_meetings(part.frame),
    tables={OFFERINGS: as_they_are, **BY_TERM},
    advice=or_wide,
)  # fmt: skip
