"""Storing a section's gradebook over its earlier ones, and finding the one in force."""

import hashlib
import json
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Store
from storage.tables.gradebooks import gradebook_scores, gradebook_weights, gradebooks
from storage.tables.records import erased_students, syncs

UPLOADS_KEPT = 5  # of one section, for its teacher to take back
FEW_COURSES = 200  # are looked up by name; for more, reading all is as quick

Course = tuple[str, str]  # term and course


class Section(NamedTuple):
    term: str
    course_id: str
    section: str


@dataclass(frozen=True)
class Book:
    """As the tables hold it."""

    section: Section
    listed: Sequence[Sequence[str]]
    rows: Sequence[tuple[str, str, str]]  # student, places and scores

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps([self.listed, self.rows]).encode()).hexdigest()[:32]


class Version(NamedTuple):
    id: int
    at: float
    sync: int
    teacher_id: str
    digest: str


async def history(
    connection: AsyncConnection, courses: Collection[Course] | None = None
) -> dict[Section, list[Version]]:
    """Each section's gradebooks, the one in force first."""
    query = select(*gradebooks.c[(*Section._fields, *Version._fields)])
    if courses is not None and len(courses) <= FEW_COURSES:
        query = query.where(
            gradebooks.c.term.in_({term for term, _ in courses}),
            gradebooks.c.course_id.in_({course for _, course in courses}),
        )
    wanted = None if courses is None else set(courses)
    found = defaultdict(list)
    for row in await connection.execute(query.order_by(gradebooks.c.id.desc())):
        if wanted is None or row[:2] in wanted:
            found[Section(*row[:3])].append(Version(*row[3:]))
    return dict(found)


async def teachers_weights(connection: AsyncConnection) -> dict[Section, dict[str, float]]:
    found: dict[Section, dict[str, float]] = defaultdict(dict)
    for term, course, section, item, weight in await connection.execute(select(gradebook_weights)):
        found[Section(term, course, section)][item] = weight
    return dict(found)


async def revisions(store: Store) -> dict[Course, str]:
    """A token for each course with a gradebook, which changes with what `load` gives for it."""
    async with store.read() as connection:
        sections, weights = await history(connection), await teachers_weights(connection)
        erased = await connection.scalar(select(func.count()).select_from(erased_students))
    parts: dict[Course, list[object]] = defaultdict(lambda: [erased])
    for section, versions in sections.items():
        own = sorted(weights.get(section, {}).items())
        parts[section.term, section.course_id].append((section.section, versions[0].digest, own))
    return {
        course: hashlib.sha256(json.dumps(part).encode()).hexdigest()[:16]
        for course, part in parts.items()
    }


async def add(
    connection: AsyncConnection, books: Sequence[Book], *, sync: int = 0, teacher_id: str = ""
) -> None:
    """Hold the sync lock."""
    if not books:
        return
    first = (await connection.scalar(select(func.max(gradebooks.c.id))) or 0) + 1
    shared = {"at": time.time(), "sync": sync, "teacher_id": teacher_id}
    await connection.execute(
        insert(gradebooks),
        [
            {"id": number, "digest": book.digest, "listed": json.dumps(book.listed)}
            | book.section._asdict()
            | shared
            for number, book in enumerate(books, first)
        ],
    )
    await connection.execute(
        insert(gradebook_scores),
        [
            {"gradebook": number, "student_id": student, "places": places, "scores": scores}
            for number, book in enumerate(books, first)
            for student, places, scores in book.rows
        ],
    )
    await _prune(connection, {(book.section.term, book.section.course_id) for book in books})


async def remove(connection: AsyncConnection, ids: Collection[int]) -> None:
    if ids:
        gone = delete(gradebooks).where(gradebooks.c.id == bindparam("gone"))
        await connection.execute(gone, [{"gone": each} for each in ids])


async def _prune(connection: AsyncConnection, courses: Collection[Course]) -> None:
    """Drops the gradebooks that nothing can bring back into force."""
    undoable = set(await connection.scalars(select(syncs.c.id)))
    unreachable = []
    for versions in (await history(connection, courses)).values():
        above: Counter[str] = Counter()
        for version in versions:
            kind = "upload" if not version.sync else "" if version.sync in undoable else "lasting"
            if above["lasting"] or (kind == "upload" and above[kind] >= UPLOADS_KEPT):
                unreachable.append(version.id)
            above[kind] += 1
    await remove(connection, unreachable)
