"""Erasing a student's records for good. Hold the sync lock."""

from sqlalchemy import delete, select

from storage.database import Store
from storage.records.state import read_state, write_state
from storage.tables.records import RECORD_TABLES, ended_reach, erased_students


async def erase(store: Store, student_id: str) -> bool:
    """Only the id stays, so that later syncs leave the student out. False if nothing was held."""
    removed = 0
    async with store.write() as connection:
        for table in RECORD_TABLES:
            for rows in (table.live, table.earlier) if "student_id" in table.key else ():
                gone = await connection.execute(delete(rows).where(rows.c.student_id == student_id))
                removed += gone.rowcount
        await connection.execute(delete(ended_reach).where(ended_reach.c.student_id == student_id))
        barred = store.insert(erased_students).values(student_id=student_id)
        await connection.execute(barred.on_conflict_do_nothing())
        if removed:
            await write_state(connection, (await read_state(connection)).revised())
    return removed > 0


async def erased_ids(store: Store) -> list[str]:
    async with store.read() as connection:
        return sorted(await connection.scalars(select(erased_students)))
