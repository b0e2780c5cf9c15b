"""What teachers ask to change in their gradebooks, from draft to outcome. Free of heavy imports."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Store
from storage.gradebooks.versions import Section
from storage.tables.gradebooks import gradebook_changes as changes
from storage.tables.gradebooks import uploaded_scores

State = Literal["draft", "waiting", "done", "refused"]
SECONDS_KEPT: dict[State, int] = {"draft": 3600, "done": 3600, "refused": 7 * 24 * 3600}

Scores = tuple[str, int, str, str]  # student, place of the book, places of the items and scores


@dataclass(frozen=True)
class Upload:
    origin: str  # the platform; blank for a teacher's own sheet
    books: tuple[tuple[Section, tuple[tuple[str, ...], ...]], ...]  # each with its items
    unmatched_rows: tuple[int, ...]
    unread: tuple[str, ...]  # columns and sheets


@dataclass(frozen=True)
class Change:
    term: str
    course_id: str
    upload: Upload | None = None
    take_back: float | None = None  # the time of the upload
    weights: dict[str, float] | None = None  # all of the teacher's, by item
    id: str = field(default_factory=lambda: secrets.token_hex(6))


class Stored(NamedTuple):
    change: Change
    teacher_id: str
    state: State
    at: float


_BODY = TypeAdapter(Change)


async def draft(
    store: Store, teacher_id: str, drafts: Sequence[tuple[Change, Sequence[Scores]]]
) -> None:
    """Alternatives, of which one may be confirmed. They replace the teacher's earlier drafts."""
    now = time.time()
    async with store.write() as connection:
        await _discard(connection, teacher_id)
        for change, rows in drafts:
            body = _BODY.dump_json(change).decode()
            await connection.execute(
                insert(changes).values((change.id, teacher_id, "draft", now, body))
            )
            names = uploaded_scores.c.keys()
            if scores := [dict(zip(names, (change.id, *row), strict=True)) for row in rows]:
                await connection.execute(insert(uploaded_scores), scores)


async def amend(store: Store, change: Change) -> None:
    async with store.write() as connection:
        body = _BODY.dump_json(change).decode()
        await connection.execute(
            update(changes).where(changes.c.id == change.id).values(body=body, at=time.time())
        )


async def confirm(store: Store, teacher_id: str, change_id: str) -> None:
    async with store.write() as connection:
        it = (
            changes.c.id == change_id,
            changes.c.teacher_id == teacher_id,
            changes.c.state == "draft",
        )
        await connection.execute(update(changes).where(*it).values(state="waiting", at=time.time()))
        await _discard(connection, teacher_id)


async def discard(store: Store, teacher_id: str) -> None:
    async with store.write() as connection:
        await _discard(connection, teacher_id)


async def _discard(connection: AsyncConnection, teacher_id: str) -> None:
    theirs = changes.c.teacher_id == teacher_id
    await connection.execute(delete(changes).where(theirs, changes.c.state == "draft"))


async def conclude(connection: AsyncConnection, change_id: str, state: State) -> None:
    ended = update(changes).where(changes.c.id == change_id).values(state=state, at=time.time())
    await connection.execute(ended)
    await connection.execute(delete(uploaded_scores).where(uploaded_scores.c.change == change_id))


async def of_teacher(store: Store, teacher_id: str) -> list[Stored]:
    """Oldest first."""
    found = await _stored(store, changes.c.teacher_id == teacher_id)
    return [each for each in found if not _has_expired(each.state, each.at)]


async def waiting(store: Store) -> list[Stored]:
    return await _stored(store, changes.c.state == "waiting")


async def _stored(store: Store, which: ColumnElement[bool]) -> list[Stored]:
    async with store.read() as connection:
        rows = await connection.execute(
            select(changes).where(which).order_by(changes.c.at, changes.c.id)
        )
    return [Stored(_BODY.validate_json(r.body), r.teacher_id, r.state, r.at) for r in rows]


async def scores_of(connection: AsyncConnection, change_id: str) -> list[Scores]:
    query = select(uploaded_scores).where(uploaded_scores.c.change == change_id)
    return sorted(
        (r.student_id, r.book, r.places, r.scores) for r in await connection.execute(query)
    )


async def clear_expired(store: Store) -> None:
    found = await store.rows(select(changes.c.id, changes.c.state, changes.c.at))
    if expired := [id_ for id_, state, at in found if _has_expired(state, at)]:
        async with store.write() as connection:
            await connection.execute(delete(changes).where(changes.c.id.in_(expired)))


def _has_expired(state: State, at: float) -> bool:
    return state in SECONDS_KEPT and at < time.time() - SECONDS_KEPT[state]
