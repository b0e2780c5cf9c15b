"""How each source looked when it was last synced. Outlasts undo, so that undo is not undone."""

import hashlib
from collections.abc import Iterable, Mapping

from sqlalchemy import delete, insert, select

from storage.database import Store
from storage.tables.records import source_marks


async def recall(store: Store, sources: Iterable[str]) -> tuple[dict[str, str], bool]:
    """The marks of those sources that have one, and whether any other has gone since."""
    async with store.read() as connection:
        stored = {row.source: row.mark for row in await connection.execute(select(source_marks))}
    marks = {source: stored[_key(source)] for source in sources if _key(source) in stored}
    return marks, len(marks) < len(stored)


async def remember(store: Store, marks: Mapping[str, str]) -> None:
    async with store.write() as connection:
        await connection.execute(delete(source_marks))
        if rows := [{"source": _key(source), "mark": mark} for source, mark in marks.items()]:
            await connection.execute(insert(source_marks), rows)


def _key(source: str) -> str:
    return hashlib.sha256(source.encode(errors="replace")).hexdigest()
