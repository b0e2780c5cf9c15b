"""Why the latest scheduled sync failed, until one succeeds."""

from sqlalchemy import delete, insert, select

from storage.database import Store
from storage.tables.records import sync_failure


async def note(store: Store, cause: str | None) -> None:
    async with store.write() as connection:
        await connection.execute(delete(sync_failure))
        if cause:
            await connection.execute(insert(sync_failure).values(cause=cause))


async def latest(store: Store) -> str | None:
    async with store.read() as connection:
        cause: str | None = await connection.scalar(select(sync_failure))
    return cause
