"""How each source looked when it was last synced. Outlasts undo, so that undo is not undone."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sqlalchemy import delete, insert, select

from storage.database import Store
from storage.tables.records import source_marks


class Mark(NamedTuple):
    arrival: int  # the round in which the source last changed
    look: str


async def recall(store: Store, sources: Iterable[str]) -> tuple[dict[str, Mark], bool]:
    """The marks of those sources that have one, and whether any other has gone since."""
    async with store.read() as connection:
        stored = {row.source: row.mark for row in await connection.execute(select(source_marks))}
    marks = {s: Mark(*json.loads(stored[_key(s)])) for s in sources if _key(s) in stored}
    return marks, len(marks) < len(stored)


async def remember(store: Store, marks: Mapping[str, Mark]) -> None:
    async with store.write() as connection:
        await connection.execute(delete(source_marks))
        if rows := [{"source": _key(s), "mark": json.dumps(mark)} for s, mark in marks.items()]:
            await connection.execute(insert(source_marks), rows)


def _key(source: str) -> str:
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()
