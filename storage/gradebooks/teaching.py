"""One teacher's part of a course, with the gradebooks that hold their students' scores."""

import json
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.gradebooks import changes, versions
from storage.gradebooks.changes import Change, Upload
from storage.gradebooks.classes import rolls
from storage.gradebooks.versions import Book, Section, Version
from storage.tables.gradebooks import gradebook_scores, gradebook_weights, gradebooks
from storage.tables.records import attempts


@dataclass(frozen=True)
class InForce:
    book: Book  # with the rows of the teacher's students alone
    version: Version
    weights: dict[str, float]  # a teacher's
    is_shared: bool  # it also holds other teachers' students


@dataclass(frozen=True)
class Taught:
    term: str
    course_id: str
    roll: dict[str, Section]
    books: list[InForce]

    def latest_upload(self, teacher_id: str) -> float | None:
        """When it was made, if it is still in force."""
        own = (each.version for each in self.books if each.version.teacher_id == teacher_id)
        return max((version.at for version in own), default=None)


async def taught(
    connection: AsyncConnection, term: str, codes: list[str], students: Collection[str]
) -> Taught:
    """`codes` are all of the course's, the one in use first. `students` are within reach."""
    live = attempts.live.c
    seats = select(*live["term", "course_id", "student_id", "section", "teacher_id"])
    seats = seats.where(live.term == term, live.course_id.in_(codes))
    # A first sitting overrides the later ones.
    rows = {
        row[:3]: tuple(row) for row in await connection.execute(seats.order_by(live.attempt.desc()))
    }
    everyone = {
        student: Section(*course, section)
        for course, roll in rolls(rows.values()).items()
        for student, section in roll.items()
    }
    own = {student: section for student, section in everyone.items() if student in students}
    history = await versions.history(connection, [(term, code) for code in codes])
    weights, books, seen = await versions.teachers_weights(connection), [], set[str]()
    for section, (version, *_) in history.items():
        query = select(*gradebook_scores.c["student_id", "places", "scores"])
        found = await connection.execute(query.where(gradebook_scores.c.gradebook == version.id))
        scores = [(a, b, c) for a, b, c in found if a in everyone and a not in seen]
        seen.update(student for student, _, _ in scores)
        if theirs := [row for row in scores if row[0] in own]:
            listed = await connection.scalar(
                select(gradebooks.c.listed).where(gradebooks.c.id == version.id)
            )
            book = Book(section, json.loads(listed or "[]"), theirs)
            books.append(InForce(book, version, weights.get(section, {}), theirs != scores))
    return Taught(term, codes[0], own, books)


async def books_of(connection: AsyncConnection, change: Change, own: Taught) -> list[Book]:
    """An upload's, less those who have left the teacher's reach since it was read. None at all if
    most of a section has, or is now known by another name."""
    rows, books = await changes.scores_of(connection, change.id), []
    for place, (section, listed) in enumerate((change.upload or Upload("", (), (), ())).books):
        read = [(student, *rest) for student, book, *rest in rows if book == place]
        if 2 * sum(own.roll.get(row[0]) == section for row in read) <= len(read):
            return []
        books.append(Book(section, listed, [(a, b, c) for a, b, c in read if a in own.roll]))
    return books


async def carry_out(
    connection: AsyncConnection, change: Change, teacher_id: str, own: Taught
) -> bool:
    """False if it is no longer the teacher's to make. Hold the sync lock."""
    books = [each.book for each in own.books if not each.is_shared]
    if change.take_back:
        made = [each.version for each in own.books if each.version.teacher_id == teacher_id]
        ids = [version.id for version in made if version.at == change.take_back]
        await versions.remove(connection, ids)
        return bool(ids)
    if change.upload:
        books = await books_of(connection, change, own)
        await versions.add(connection, books, teacher_id=teacher_id)
    for book in books if change.weights is not None else ():
        key = book.section._asdict()
        await connection.execute(delete(gradebook_weights).filter_by(**key))
        if rows := [key | {"item": k, "weight": v} for k, v in (change.weights or {}).items()]:
            await connection.execute(insert(gradebook_weights), rows)
    return bool(books)
