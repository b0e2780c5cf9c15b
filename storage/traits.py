"""A students file's own columns, such as gender, which are kept only if the operator names them."""

from dataclasses import replace

from sqlalchemy import delete, select, union

from storage.database import Store
from storage.exports.options import Importing
from storage.records_state import read_state, write_state
from storage.tables.records import student_traits

_HOMES = (student_traits.live, student_traits.earlier)


async def unnamed(store: Store, importing: Importing) -> list[str]:
    """Those that the store holds, also for `undo`, though the settings do not name them."""
    async with store.read() as connection:
        held = await connection.scalars(union(*(select(table.c.trait) for table in _HOMES)))
    return sorted(name for name in held if not importing.keeps(name))


async def reminder(store: Store, importing: Importing) -> list[str]:
    if names := await unnamed(store, importing):
        return [
            f"The store still holds these columns of a students file: {', '.join(names)}. Name "
            "those that you need in `keep_columns` under [exports], and erase the rest with "
            "`coursewise erase-columns`."
        ]
    return []


async def erase(store: Store, names: list[str]) -> None:
    """Hold the sync lock."""
    async with store.write() as connection:
        for table in _HOMES:
            await connection.execute(delete(table).where(table.c.trait.in_(names)))
        await write_state(connection, replace(await read_state(connection), applied=""))
