"""Which sections' gradebooks a sync brings, and how they differ from the stored ones."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.errors import Refusal
from storage.gradebooks.classes import Roll, sections_of
from storage.gradebooks.matching import Directory, Person
from storage.gradebooks.packing import COLUMNS, packed
from storage.gradebooks.versions import FEW_COURSES, Book, Course, history
from storage.importing.batch import Batch
from storage.importing.file_kinds import FILE_KINDS
from storage.importing.merging.rules import Delta
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import Grader
from storage.sync.placing import SEAT, classes, placed
from storage.sync.plan import stored_spellings
from storage.tables.records import attempts, erased_students


@dataclass(frozen=True)
class Gradebooks:
    added: Sequence[Book] = ()
    changed: Sequence[Book] = ()
    notes: Sequence[str] = ()
    erased_students: int = 0


async def plan_gradebooks(
    connection: AsyncConnection,
    batch: Batch,
    deltas: Sequence[Delta],
    importing: Importing,
    grader: Grader,
) -> Gradebooks:
    """An outdated source's gradebook has been stored before, so it is not read again."""
    parts = [p for p in batch.parts if FILE_KINDS[p.kind].holds_coursework and p.arrival >= 0]
    if not (parts := [part for part in parts if len(part.frame)]):
        return Gradebooks()
    spelt = await stored_spellings(connection, batch.tables, importing)
    barred = set(await connection.scalars(select(erased_students)))
    erased, notes, named, unnamed = set(), list[str](), [], []
    for part in parts:
        is_barred = cells.where(part.frame["student_id"], barred.__contains__)
        erased.update(cells.distinct(part.frame["student_id"][is_barred]))
        frame = part.frame.assign(term=cells.recode(part.frame["term"], lambda t: spelt.get(t, t)))
        if (frame := frame[~is_barred]).empty:
            continue
        is_tidy = not part.hints or "login" not in frame
        if is_tidy and all(cells.filled(frame[name]).all() for name in SEAT):
            named.append((part, frame))
        else:
            unnamed.append((part, frame))
    enrolled = await _rolls(connection, [frame for _, frame in named], deltas, grader)
    files = [(part, _in_sections(part, frame, enrolled, notes)) for part, frame in named]
    rounds = defaultdict(list)
    for part, frame in (*files, *await placed(connection, unnamed, deltas, grader)):
        rounds[part.arrival].append((part, frame))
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
    connection: AsyncConnection,
    frames: Sequence[pd.DataFrame],
    deltas: Sequence[Delta],
    grader: Grader,
) -> dict[Course, Roll]:
    terms, courses = (
        {text for frame in frames for text in cells.distinct(frame[name])} for name in SEAT[:2]
    )
    some = [attempts.live.c.course_id.in_(courses)] if len(courses) <= FEW_COURSES else []
    return (
        (await classes(connection, deltas, grader, attempts.live.c.term.in_(terms), *some)).rolls
        if frames
        else {}
    )


def _in_sections(
    part: Part, frame: pd.DataFrame, enrolled: Mapping[Course, Roll], notes: list[str]
) -> pd.DataFrame:
    """A row that names no section takes the registrar's, and an id the registrar's spelling."""
    seat, seats = cells.combinations([frame[name] for name in SEAT])
    lost = {(t, c) for t, c, student in seats if student not in enrolled.get((t, c), (student,))}
    if directories := {at: Directory((student,) for student in enrolled[at]) for at in lost}:
        seats = [
            (t, c, ((t, c) in lost and directories[t, c].find(Person(s, "", "", ""))) or s)
            for t, c, s in seats
        ]
        frame = frame.assign(student_id=cells.coded([s for _, _, s in seats], seat, frame.index))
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
    return rows if len(first) == len(rows) else rows.iloc[np.sort(first)]
