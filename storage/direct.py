"""A short way to SQLite for the few statements that every answer needs.

aiosqlite passes each step of a statement to a thread and back, which costs far more than a
lookup by key does.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Executable, Row, create_engine, event

T = TypeVar("T")

# A first import holds SQLite's one write lock for a while; others wait rather than fail.
BUSY_SECONDS = 300


class Direct:
    def __init__(self, url: URL) -> None:
        self._engine = create_engine(url.set(drivername="sqlite"), hide_parameters=True)
        self._writer = ThreadPoolExecutor(1)
        event.listen(self._engine, "connect", configure)

    @cached_property
    def _reader(self) -> Connection:
        return self._engine.connect()

    def rows(
        self, query: Executable, values: Mapping[str, Any] | None
    ) -> Sequence[Row[*tuple[Any, ...]]]:
        """On the caller's thread: with a write-ahead log, a read never waits for a writer."""
        return self._reader.execute(query, values).all()

    async def transact(self, work: Callable[[Connection], T], durable: bool) -> T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._writer, self._transact, work, durable)

    async def close(self) -> None:
        await asyncio.to_thread(self._writer.shutdown)
        if "_reader" in vars(self):
            self._reader.close()
        self._engine.dispose()

    def _transact(self, work: Callable[[Connection], T], durable: bool) -> T:
        with self._engine.begin() as connection:
            connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            return work(connection)


def use_write_ahead_log(file: Path) -> None:
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA journal_mode = WAL")


def configure(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # we begin transactions ourselves
    cursor = connection.cursor()
    cursor.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
    cursor.execute("PRAGMA foreign_keys = ON")
    cursor.execute("PRAGMA secure_delete = ON")
    cursor.close()
