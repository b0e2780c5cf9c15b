"""Erasing a student's records for good. Hold the sync lock."""

from sqlalchemy import delete, select

from storage.database import Store
from storage.records.state import read_state, write_state
from storage.tables.base import care_of, declaring, of_student
from storage.tables.records import erased_students


async def erase(store: Store, student_id: str) -> bool:
    """Only the id stays, so that later syncs leave the student out. False if nothing was held."""
    removed = 0
    async with store.write() as connection:
        for table in declaring("student"):
            if care_of(table).get("record"):
                gone = await connection.execute(delete(table).where(of_student(table, student_id)))
                removed += gone.rowcount
        barred = store.insert(erased_students).values(student_id=student_id)
        await connection.execute(barred.on_conflict_do_nothing())
        if removed:
            await write_state(connection, (await read_state(connection)).revised())
    return removed > 0


async def erased_ids(store: Store) -> list[str]:
    async with store.read() as connection:
        return sorted(await connection.scalars(select(erased_students)))
