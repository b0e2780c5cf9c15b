"""Finds the course of a gradebook that names none, by the students that it lists."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd
from sqlalchemy import ColumnElement, func, or_, select, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.errors import Refusal
from storage.gradebooks.classes import Roll, rolls
from storage.gradebooks.matching import Directory, Fit, Person, fits, likeliest, spellings
from storage.gradebooks.people import of_students, people_in
from storage.gradebooks.versions import Course
from storage.importing.merging.rules import Delta, is_open
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import Grader
from storage.sync.plan import as_it_will_be
from storage.tables.records import attempts, students, terms

SEAT = ("term", "course_id", "student_id")
FEW_STUDENTS = 500  # are looked up by id; for more, reading all enrolments is as quick


@dataclass(frozen=True)
class Classes:
    rolls: dict[Course, Roll]
    under_way: set[Course]


async def classes(
    connection: AsyncConnection,
    deltas: Sequence[Delta],
    grader: Grader,
    *where: ColumnElement[bool],
) -> Classes:
    rows = await as_it_will_be(connection, attempts, deltas, *where)
    rows = rows.iloc[cells.groups([rows[name] for name in SEAT])[1]]
    enrolled = rolls(
        zip(*(cells.texts(rows[n]) for n in (*SEAT, "section", "teacher_id")), strict=True)
    )
    waiting = rows[is_open(rows, grader)]
    counts = Counter(zip(*(cells.texts(waiting[name]) for name in SEAT[:2]), strict=True))
    return Classes(enrolled, {at for at, roll in enrolled.items() if 2 * counts[at] > len(roll)})


async def placed(
    connection: AsyncConnection,
    files: Sequence[tuple[Part, pd.DataFrame]],
    deltas: Sequence[Delta],
    grader: Grader,
) -> list[tuple[Part, pd.DataFrame]]:
    """With the registrar's ids, term, course and sections, and without anyone not enrolled."""
    if not files:
        return []
    people = [people_in(frame)[1] for _, frame in files]
    directory = await _directory(connection, deltas, {each for own in people for each in own})
    found = [[*map(directory.find, own)] for own in people]
    everyone = {student for own in found for student in own} - {""}
    live, some = attempts.live.c, []
    if len(everyone) <= FEW_STUDENTS:
        theirs = _enrolments_of(everyone)
        least = min(len({*own} - {""}) for own in found) / 2
        taken = select(live.term, live.course_id).where(theirs).group_by(live.term, live.course_id)
        # This sync's own enrolments may add to any class.
        taken = (
            taken
            if any(d.table is attempts for d in deltas)
            else taken.having(func.count() > least)
        )
        pairs = [tuple(row) for row in await connection.execute(taken)]
        some = [
            live.term.in_({term for term, _ in pairs}),
            tuple_(live.term, live.course_id).in_(pairs),
        ]
    known = await classes(connection, deltas, grader, *some)
    courses_of = defaultdict(list)
    for course, roll in known.rolls.items():
        for student in everyone.intersection(roll):
            courses_of[student].append(course)
    result = []
    for (part, frame), ids in zip(files, found, strict=True):
        theirs_too = {course for student in ids for course in courses_of[student]}
        result.append((part, _place(part, frame, ids, theirs_too, known)))
    return result


def _enrolments_of(ids: Collection[str]) -> ColumnElement[bool]:
    """Naming every term lets the table's key be used."""
    live = attempts.live.c
    return live.term.in_(select(terms.live.c.term)) & live.student_id.in_(ids)


async def _directory(
    connection: AsyncConnection, deltas: Sequence[Delta], people: Collection[Person]
) -> Directory:
    known, seats = students.live.c, select(attempts.live.c.student_id).distinct()
    some = []
    if len(people) <= FEW_STUDENTS:
        texts = {text for person in people for text in person[:3] if text}
        ids = {spelling for text in texts for spelling in spellings(text)}
        lowered = [text.lower() for text in texts]
        by_account = (func.lower(known[name]).in_(lowered) for name in ("login", "email"))
        some = [or_(known.student_id.in_(ids), *by_account)]
        seats = seats.where(_enrolments_of(ids))
    listed = await as_it_will_be(connection, students, deltas, *some)
    enrolled = {*await connection.scalars(seats)}
    for delta in (delta for delta in deltas if delta.table is attempts):
        enrolled.update(cells.distinct(delta.written["student_id"]))
    accounts = zip(*(cells.texts(listed[n]) for n in ("student_id", "login", "email")), strict=True)
    return Directory([*accounts, *((student,) for student in enrolled)])


def _place(
    part: Part, frame: pd.DataFrame, ids: list[str], courses: Collection[Course], known: Classes
) -> pd.DataFrame:
    named = [cells.distinct(frame[name]) for name in SEAT[:2]]
    if any(len(each) > 1 for each in named):
        raise Refusal(
            f"{part.source} holds several courses or terms. Give it the columns student_id, term "
            "and course_id, all filled, or make a file of each."
        )
    (term,), (code,) = named
    people = people_in(frame)[1]
    allowed = {at: known.rolls[at] for at in courses if term in ("", at[0]) and code in ("", at[1])}
    found = fits({*ids} - {""}, len(people), allowed)
    rivals = likeliest([f for f in found if f.fills_file and (code or f.fills_class)], part.hints)
    if current := [fit for fit in rivals if fit.course in known.under_way]:
        rivals = current
    if len(rivals) != 1:
        raise _refusal(part, rivals, len({*ids} - {""}), len(people), f"{code} {term}".strip())
    fit = rivals[0]
    ids = [student * (student in fit.sections) for student in ids]
    left_out = [str(person) for person, student in zip(people, ids, strict=True) if not student]
    sections = ", ".join(sorted({*fit.sections.values()} - {""}))
    part.notes.append(
        f"It is the gradebook of {fit.course[1]} in {fit.course[0]}"
        + f", section {sections}" * bool(sections)
        + f". Students matched: {len(fit.sections):,}; not listed: {len(fit.unlisted):,}"
        + "".join(
            f'; not enrolled, and left out: {len(left_out):,}, like "{p}"' for p in left_out[:1]
        )
        + "."
    )
    rows = of_students(part.source, frame, ids)
    return rows.assign(
        term=cells.constant(fit.course[0], rows.index),
        course_id=cells.constant(fit.course[1], rows.index),
        section=cells.recode(rows["student_id"], lambda student: fit.sections.get(student, "")),
    )


def _refusal(part: Part, rivals: Sequence[Fit], known: int, people: int, named: str) -> Refusal:
    naming = "sync it alone, with --course and --term"
    if rivals:
        listed = ", ".join(f"{fit.course[1]} in {fit.course[0]}" for fit in rivals[:5])
        cause = f"fit several classes alike: {listed}. Put the code in its name, or {naming}"
    elif 2 * known <= people:
        cause = (
            f"are mostly unknown: the records have {known:,} of {people:,} by id, login or email. "
            "Sync a roster first, and a students file with the `login` or `email` that it uses"
        )
    elif named:
        cause = f"are mostly not enrolled in {named}. Sync its roster first, or correct the course"
    else:
        cause = f"are not those of any one class. Sync its roster first, or {naming}"
    return Refusal(f"{part.source} is a gradebook, but its students {cause}.")
