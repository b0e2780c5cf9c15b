"""Copies tables between PostgreSQL and a SQLite file, which is the form of every backup."""

from collections.abc import Sequence

from sqlalchemy import Table, delete, func, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

ROWS_AT_ONCE = 5000


async def replace_tables(
    source: AsyncConnection, target: AsyncConnection, tables: Sequence[Table]
) -> None:
    """`tables` come parents first, and both stores have this release's format."""
    for table in reversed(tables):
        await target.execute(delete(table))
    for table in tables:
        async with source.stream(select(table)) as rows:
            async for batch in rows.mappings().partitions(ROWS_AT_ONCE):
                await target.execute(insert(table), [*map(dict, batch)])
        if target.dialect.name == "postgresql" and table.autoincrement_column is not None:
            counter = func.pg_get_serial_sequence(table.name, table.autoincrement_column.name)
            highest = func.max(table.autoincrement_column)
            await target.execute(
                select(func.setval(counter, func.greatest(highest, func.nextval(counter))))
            )
