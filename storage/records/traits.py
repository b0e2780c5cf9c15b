"""A students file's own columns, such as gender, which are kept only if the operator names them."""

from dataclasses import replace

from sqlalchemy import delete, select, union

from storage.database import Store
from storage.importing.options import Importing
from storage.importing.vocabulary import is_listed
from storage.records.state import read_state, write_state
from storage.tables.records import activity, student_traits

_TRAITS = [table.c.trait for table in (student_traits.live, student_traits.earlier)]
_MEASURES = [table.c.measure for table in (activity.live, activity.earlier)]


async def unnamed(store: Store, importing: Importing) -> list[str]:
    """Those that the store holds, also for `undo`, though a sync would not keep them today."""
    async with store.read() as connection:
        held = set(await connection.scalars(union(*map(select, _TRAITS))))
        measures = await connection.scalars(union(*map(select, _MEASURES)))
    held.update(name for name in measures if is_listed(name, "private"))
    return sorted(name for name in held if not importing.keeps(name))


async def reminder(store: Store, importing: Importing) -> list[str]:
    if names := await unnamed(store, importing):
        return [
            f"The store still holds these columns about students: {', '.join(names)}. Name "
            "those that you need in `keep_columns` under [exports], and erase the rest with "
            "`coursewise erase-columns`."
        ]
    return []


async def erase(store: Store, names: list[str]) -> None:
    """Hold the sync lock."""
    async with store.write() as connection:
        private = [name for name in names if is_listed(name, "private")]
        for columns, gone in ((_TRAITS, names), (_MEASURES, private)):
            for column in columns:
                await connection.execute(delete(column.table).where(column.in_(gone)))
        await write_state(connection, replace(await read_state(connection), applied=""))
