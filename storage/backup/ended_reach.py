"""Reach that has ended since a backup stays ended when its records come back."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, select, update

from storage.database import Store
from storage.records.state import read_state, write_state
from storage.tables import records as tables
from storage.tables.records import REACH, WITHHELD, RecordTable, ended_reach, ids_in

_TABLES = {table.name: table for table in tables.RECORD_TABLES}

Ending = Row[*tuple[Any, ...]]


async def end_again(live: Store, saved: Store) -> int:
    """Changes the scratch copy `saved`. Returns how many of its rows gave such reach."""
    async with live.read() as present, saved.write() as past:
        state = await read_state(past)
        since = select(ended_reach).where(ended_reach.c.at > state.synced_at)
        endings = (await present.execute(since)).all()
        count = await present.run_sync(lambda now: _end(now, past.sync_connection, endings))
        if count:
            await write_state(past, replace(state.revised(), applied=""))
    return count


def _end(present: Connection, past: Connection | None, endings: Sequence[Ending]) -> int:
    assert past is not None
    changed = set()
    for ending in endings:
        table = _TABLES[ending.source]
        here = _at(table, ending.place)
        then, now = (
            side.execute(select(table.live).where(*here)).mappings().first()
            for side in (past, present)
        )
        if then is None:
            continue
        if table is tables.staff:
            if now:
                continue
            past.execute(delete(table.live).where(*here))
        elif not ending.staff_id:
            if now and now["teacher_id"] != WITHHELD and then["section"] == now["section"]:
                continue
            past.execute(update(table.live).where(*here).values(teacher_id=WITHHELD))
        else:
            column = REACH[table.name]
            named = ids_in(then[column])
            if ending.staff_id not in named - ids_in(now[column] if now else ""):
                continue
            staying = ";".join(sorted(named - {ending.staff_id}))
            past.execute(update(table.live).where(*here).values({column: staying}))
        changed.add((ending.source, ending.place))
    return len(changed)


def _at(table: RecordTable, place: str) -> list[ColumnElement[bool]]:
    return [table.live.c[name] == value for name, value in json.loads(place).items()]
