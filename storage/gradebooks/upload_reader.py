"""Takes a Job on stdin, and prints what its file is to each of the teacher's classes."""

import os
import re
import sys

import numpy as np
import pandas as pd

from storage.errors import Refusal
from storage.gradebooks import uploads
from storage.gradebooks.changes import Change, Upload
from storage.gradebooks.matching import Directory, Fit, fits, likeliest
from storage.gradebooks.packing import COLUMNS, packed
from storage.gradebooks.people import Twice, of_students, people_in
from storage.gradebooks.uploads import JOB, RESULT, Job, Reading, Unread
from storage.gradebooks.versions import Section
from storage.importing.cleaning import clean
from storage.importing.formats.files import MEGABYTE
from storage.importing.formats.spreadsheets.__main__ import cap_memory
from storage.importing.gradebooks.table import Unreadable
from storage.importing.options import Grading
from storage.importing.parts import Part, Problem
from storage.importing.read import sheets_in
from storage.importing.recognition import trusted_layout
from storage.importing.shaping import shape
from storage.importing.values import cells
from storage.importing.values.results import Grader
from storage.importing.values.terms import Calendar
from storage.importing.vocabulary import fold

NICENESS = 5  # behind answers, but somebody is waiting
CAUSES: dict[str, uploads.Cause] = {
    "an unreadable score": "bad_score",
    "an unreadable due date": "bad_date",
    "different scores for one student and item": "twice",
    "an id that a spreadsheet has rounded": "rounded_ids",
}


def result_of(job: Job) -> Unread | list[Reading]:
    try:
        parts, skipped = _parts(job)
        for problem in (problem for part in parts for problem in part.problems):
            return _unread(problem)
        if sum(len(part.frame) for part in parts) > uploads.MAX_SCORES:
            return Unread("too_much")
        return _readings(job, parts, skipped) or Unread("no_class")
    except Unreadable as refusal:
        return Unread("too_much" if refusal.cause == "too_many_items" else refusal.cause)
    except Twice as refusal:
        return Unread("twice", str(refusal.person))
    except MemoryError:
        return Unread("too_much")
    except Refusal as refusal:  # its words are for the operator
        return Unread("too_much" if re.search("limit|unpacks", str(refusal)) else "unopenable")


def _unread(problem: Problem) -> Unread:
    return Unread(CAUSES.get(problem.fault.cause, "bad_cell"), problem.fault.value, problem.rows[0])


def _parts(job: Job) -> tuple[list[Part], list[str]]:
    """And the names of the sheets that hold no gradebook."""
    grader, parts, others = Grader(Grading(), job.importing), [], {}
    for sheet in sheets_in(job.file, job.importing):
        try:
            part = shape(*trusted_layout(sheet, job.importing, grader), job.importing)
        except Unreadable as refusal:
            others[sheet.grid.sheet or sheet.grid.file] = refusal
            continue
        clean(part, job.importing, grader)
        parts.append(part)
    if others and not parts:
        raise next(iter(others.values()))
    return parts, list(others)


def _readings(job: Job, parts: list[Part], skipped: list[str]) -> list[Reading]:
    frame = cells.stack([part.frame for part in parts], (*COLUMNS, "login", "email", "name"))
    frame["row"] = np.concatenate([part.rows[part.frame.index] for part in parts] or [[]])
    directory = Directory(job.accounts)
    candidates: list[tuple[Fit, pd.DataFrame, dict[str, Section]]] = []
    for term, course_id, roll in job.classes:
        rows = frame[
            _may_be_of(frame, term, {course_id, *(s.course_id for s in roll.values())}, job)
        ]
        ids = [*map(directory.find, people_in(rows)[1])] if len(rows) else []
        people = len({*ids} - {""}) + ids.count("")
        names = {student: "\t".join(section) for student, section in roll.items()}
        for fit in fits({*ids}, people, {(term, course_id): names}):
            candidates += [(fit, rows, roll)] * (fit.fills_class or fit.fills_file)
    ranked = sorted((fit for fit, _, _ in candidates), key=lambda fit: fit.misfits)
    best = likeliest(ranked, " ".join(part.hints for part in parts))
    origin = next((part.origin for part in parts), "")
    unread = (*(name for part in parts for name in part.unread), *skipped)
    return [
        _reading(fit, rows, directory, origin, unread) for fit, rows, _ in candidates if fit in best
    ]


def _may_be_of(frame: pd.DataFrame, term: str, codes: set[str], job: Job) -> cells.Mask:
    """Rows that name no other term or course. A title without a number may be this course's."""
    calendar = Calendar([term, *filter(None, cells.distinct(frame["term"]))], job.importing)
    own = {*map(fold, codes)}
    return cells.where(
        frame["term"], lambda text: not text or calendar.place(text) == calendar.place(term)
    ) & cells.where(
        frame["course_id"], lambda text: fold(text) in own or not any(map(str.isdecimal, text))
    )


def _reading(
    fit: Fit, rows: pd.DataFrame, directory: Directory, origin: str, unread: tuple[str, ...]
) -> Reading:
    person, people = people_in(rows)
    ids = [student * (student in fit.sections) for student in map(directory.find, people)]
    first_rows = rows["row"].groupby(person).min().tolist()
    others = sorted((first_rows[n], str(each)) for n, each in enumerate(people) if not ids[n])
    blank = cells.constant("", rows.index)
    own = of_students("", rows.assign(term=blank, course_id=blank), ids)
    for place, name in enumerate(Section._fields):
        parts = {student: section.split("\t")[place] for student, section in fit.sections.items()}
        own[name] = cells.recode(own["student_id"], lambda s: parts.get(s, ""))  # noqa: B023
    books = packed(own)
    listed = tuple((book.section, tuple(map(tuple, book.listed))) for book in books)
    upload = Upload(origin, listed, tuple(row for row, _ in others), unread)
    scores = [(a, place, b, c) for place, book in enumerate(books) for a, b, c in book.rows]
    return Reading(Change(*fit.course, upload), scores, [name for _, name in others])


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    cap_memory(uploads.MAX_MEMORY_MEGABYTES * MEGABYTE)
    sys.stdout.buffer.write(RESULT.dump_json(result_of(JOB.validate_json(sys.stdin.buffer.read()))))
