"""Moves many rows of text between a table and a frame, alike on SQLite and PostgreSQL."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence

import pandas as pd
from sqlalchemy import ColumnElement, Table, Text, bindparam, cast, delete, func, literal, select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.exports import cells
from storage.tables.records import RecordTable

# No stored cell holds these: to Python they are white space, which reading collapses.
CELL_END, ROW_END = "\x1f", "\x1e"
ROWS_AT_ONCE = 50_000


async def fetch(
    connection: AsyncConnection, table: RecordTable, terms: Iterable[str] | None = None
) -> pd.DataFrame:
    """With `sync`. Rows come as one text per term, since a Python object per cell is slow."""
    names = [*table.columns, "sync"]
    line: ColumnElement[str] = table.live.c[names[0]]
    for name in names[1:]:
        line = line + literal(CELL_END) + cast(table.live.c[name], Text)
    query = select(func.aggregate_strings(line, ROW_END))
    if table.key[0] == "term":
        query = query.group_by(table.live.c.term)
    if terms is not None:
        query = query.where(table.live.c.term.in_(list(terms)))
    text = ROW_END.join(filter(None, await connection.scalars(query)))
    if not text:
        return cells.stack([], names)
    frame = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=CELL_END,
        lineterminator=ROW_END,
        quoting=csv.QUOTE_NONE,
        names=names,
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
    )
    return pd.DataFrame({name: cells.column(frame[name].to_numpy()) for name in names})


async def add(
    connection: AsyncConnection,
    table: Table,
    frame: pd.DataFrame,
    numbers: dict[str, int],
    advance: Callable[[int], None] = lambda rows: None,
) -> None:
    """`numbers` are the same in every row. Blank columns are left to their default."""
    names = [n for n in frame if table.c[n].primary_key or cells.filled(frame[n]).any()]
    for start in range(0, len(frame), ROWS_AT_ONCE):
        chunk = frame.iloc[start : start + ROWS_AT_ONCE]
        columns = [
            cells.lookup(chunk[n], int, int).tolist()
            if n == "sync"
            else cells.texts(chunk[n]).tolist()
            for n in names
        ]
        await _insert(connection, table, names, columns, numbers)
        advance(len(chunk))


async def remove(connection: AsyncConnection, table: RecordTable, frame: pd.DataFrame) -> None:
    matching = delete(table.live).where(*(table.live.c[n] == bindparam(n) for n in table.key))
    for start in range(0, len(frame), ROWS_AT_ONCE):
        chunk = frame.iloc[start : start + ROWS_AT_ONCE]
        keys = zip(*(cells.texts(chunk[name]) for name in table.key), strict=True)
        await connection.execute(matching, [dict(zip(table.key, k, strict=True)) for k in keys])


async def _insert(
    connection: AsyncConnection,
    table: Table,
    names: Sequence[str],
    columns: Sequence[Sequence[object]],
    numbers: dict[str, int],
) -> None:
    """In the driver's own SQL, which spares building a dictionary per row."""
    listed = ", ".join(f'"{name}"' for name in (*names, *numbers))
    head = f'INSERT INTO "{table.name}" ({listed})'
    same = ", ".join(f"{number:d}" for number in numbers.values())
    if connection.dialect.name == "sqlite":
        statement = f"{head} VALUES ({'?, ' * len(names)}{same})"
        await connection.exec_driver_sql(statement, list(zip(*columns, strict=True)))
    else:
        arrays = (f"${n}::{table.c[name].type}[]" for n, name in enumerate(names, start=1))
        statement = f"{head} SELECT *, {same} FROM unnest({', '.join(arrays)})"
        await connection.exec_driver_sql(statement, tuple(columns))
