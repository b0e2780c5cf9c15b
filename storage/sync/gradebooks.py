"""Which sections' gradebooks a sync brings, and how they differ from the stored ones."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.errors import Refusal
from storage.gradebooks.classes import Roll, rolls, sections_of
from storage.gradebooks.packing import COLUMNS, packed
from storage.gradebooks.versions import FEW_COURSES, Book, Course, history
from storage.importing.batch import Batch
from storage.importing.file_kinds import FILE_KINDS
from storage.importing.merging.rules import Delta
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.sync.plan import as_it_will_be, stored_spellings
from storage.tables.records import attempts, erased_students

SEAT = ("term", "course_id", "student_id")


@dataclass(frozen=True)
class Gradebooks:
    added: Sequence[Book] = ()
    changed: Sequence[Book] = ()
    notes: Sequence[str] = ()
    erased_students: int = 0


async def plan_gradebooks(
    connection: AsyncConnection, batch: Batch, deltas: Sequence[Delta], importing: Importing
) -> Gradebooks:
    """An outdated source's gradebook has been stored before, so it is not read again."""
    parts = [p for p in batch.parts if FILE_KINDS[p.kind].holds_coursework and p.arrival >= 0]
    if not (parts := [part for part in parts if len(part.frame)]):
        return Gradebooks()
    spelt = await stored_spellings(connection, batch.tables, importing)
    frames = [
        part.frame.assign(term=cells.recode(part.frame["term"], lambda t: spelt.get(t, t)))
        for part in parts
    ]
    enrolled = await _rolls(connection, frames, deltas)
    barred = set(await connection.scalars(select(erased_students)))
    erased, notes, rounds = set(), list[str](), defaultdict(list)
    for part, frame in zip(parts, frames, strict=True):
        is_barred = cells.where(frame["student_id"], barred.__contains__)
        erased.update(cells.distinct(frame["student_id"][is_barred]))
        rounds[part.arrival].append((part, _in_sections(part, frame[~is_barred], enrolled, notes)))
    books = {b.section: b for n in sorted(rounds) for b in packed(_together(rounds[n]))}
    stored = await history(connection, {section[:2] for section in books})
    added, changed, overtaken = list[Book](), list[Book](), 0
    for section, book in books.items():
        versions = stored.get(section, [])
        if book.digest != next((version.digest for version in versions if version.sync), ""):
            (changed if versions else added).append(book)
        else:
            overtaken += versions[0].digest != book.digest
    if overtaken:
        notes.append(f"Unchanged gradebooks that give way to a teacher's upload: {overtaken:,}.")
    return Gradebooks(added, changed, notes, len(erased))


async def _rolls(
    connection: AsyncConnection, frames: Sequence[pd.DataFrame], deltas: Sequence[Delta]
) -> dict[Course, Roll]:
    terms, courses = (
        {text for frame in frames for text in cells.distinct(frame[name])} for name in SEAT[:2]
    )
    some = [attempts.live.c.course_id.in_(courses)] if len(courses) <= FEW_COURSES else []
    rows = await as_it_will_be(connection, attempts, deltas, attempts.live.c.term.in_(terms), *some)
    rows = rows[rows["term"].isin(terms) & rows["course_id"].isin(courses)]
    rows = rows.iloc[cells.groups([rows[name] for name in SEAT])[1]]  # first sittings
    return rolls(
        zip(*(cells.texts(rows[n]) for n in (*SEAT, "section", "teacher_id")), strict=True)
    )


def _in_sections(
    part: Part, frame: pd.DataFrame, enrolled: Mapping[Course, Roll], notes: list[str]
) -> pd.DataFrame:
    """A row that names no section takes the registrar's."""
    seat, seats = cells.combinations([frame[name] for name in SEAT])
    listed: dict[Course, list[str]] = defaultdict(list)
    for term, course, student in seats:
        listed[term, course].append(student)
    sections = {at: sections_of(students, enrolled.get(at, {})) for at, students in listed.items()}
    notes += _strangers(part, listed, enrolled)
    found = cells.coded([sections[t, c][s] for t, c, s in seats], seat, frame.index)
    return frame.assign(
        section=cells.choose(cells.filled(frame["section"]), frame["section"], found)
    )


def _strangers(
    part: Part, listed: Mapping[Course, Collection[str]], enrolled: Mapping[Course, Roll]
) -> Iterator[str]:
    found = [(s, *at) for at, own in listed.items() for s in own if s not in enrolled.get(at, ())]
    for student, term, course in found[:1]:
        yield (
            f"{part.source}: students with scores in a course that they are not enrolled in: "
            f'{len(found):,}, like "{student}" in {course} of {term}. Their scores are kept, and '
            "count once they are."
        )


def _together(files: Sequence[tuple[Part, pd.DataFrame]]) -> pd.DataFrame:
    """Files that arrive together make one gradebook, unless they disagree."""
    rows = cells.stack([frame for _, frame in files], COLUMNS)
    if len(files) == 1:
        return rows
    group, first = cells.groups([rows[name] for name in (*SEAT, "item")])
    scores = cells.codes(rows["score"])
    for row in np.flatnonzero(scores != scores[first][group])[:1]:
        ends = np.cumsum([len(frame) for _, frame in files])
        one, other = (
            files[n][0].source for n in ends.searchsorted([first[group[row]], row], "right")
        )
        raise Refusal(
            f'{one} and {other} give different scores for "{rows["item"][row]}" in '
            f"{rows['course_id'][row]}. Sync only the newer, which replaces the older gradebook."
        )
    return rows.iloc[np.sort(first)]
