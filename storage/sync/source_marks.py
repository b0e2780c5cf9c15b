"""How each source looked when it was last synced. Outlasts undo, so that undo is not undone."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import delete, func, insert, select

from storage.database import Store
from storage.records.state import read_state
from storage.tables.records import source_marks, syncs


class Mark(NamedTuple):
    arrival: int  # the round in which the source last changed
    look: str
    sync: int = 0  # the latest sync when its rows were last applied


async def recall(store: Store, sources: Iterable[str]) -> tuple[dict[str, Mark], bool]:
    """The marks of those sources that have one, and whether any other has gone since."""
    async with store.read() as connection:
        stored = {row.source: row.mark for row in await connection.execute(select(source_marks))}
    marks = {s: Mark(*json.loads(stored[_key(s)])) for s in sources if _key(s) in stored}
    return marks, len(marks) < len(stored)


async def standing_sync(store: Store) -> int:
    """The latest that was not undone."""
    async with store.read() as connection:
        return await connection.scalar(select(func.max(syncs.c.id))) or 0


async def remember(store: Store, marks: Mapping[str, Mark], applied: Collection[str]) -> None:
    async with store.write() as connection:
        latest = (await read_state(connection)).latest_sync
        marks = {s: m._replace(sync=latest) if s in applied else m for s, m in marks.items()}
        await connection.execute(delete(source_marks))
        if rows := [{"source": _key(s), "mark": json.dumps(mark)} for s, mark in marks.items()]:
            await connection.execute(insert(source_marks), rows)


def _key(source: str) -> str:
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()
