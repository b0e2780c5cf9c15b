"""Stores for trying an import on, which leave nothing behind."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqlalchemy import inspect, make_url

from storage.database import Store, file_url, open_store
from storage.scratch import scratch_folder
from storage.tables.records import record_state


@asynccontextmanager
async def scratch_store() -> AsyncIterator[Store]:
    with scratch_folder() as folder:
        async with open_store(file_url(folder / "trial.db"), create=True) as store:
            yield store


@asynccontextmanager
async def store_to_try(url: str) -> AsyncIterator[Store]:
    """The one at `url` or, so as not to create that, an empty one that is thrown away."""
    async with open_store(url) if await _exists(url) else scratch_store() as store:
        yield store


async def _exists(url: str) -> bool:
    store = Store(make_url(url))
    try:
        if store.file:
            return store.file.exists()
        async with store.read() as connection:
            return await connection.run_sync(lambda c: inspect(c).has_table(record_state.name))
    except OSError:
        return True  # opening it tells the operator why it cannot be reached
    finally:
        await store.close()
