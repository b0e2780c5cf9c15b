import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from storage.database import Busy, open_store
from storage.errors import Refusal
from storage.tables import metadata


async def test_the_migrations_make_exactly_the_declared_tables(store):
    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection), metadata)

    async with store.read() as connection:
        assert await connection.run_sync(differences) == []


async def test_a_store_from_a_newer_release_is_refused_untouched(store_url):
    async with open_store(store_url) as store, store.write() as connection:
        await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = store.file and store.file.read_bytes()
    for _ in range(2):
        with pytest.raises(Refusal, match="format 9999, written by a newer"):
            await open_store(store_url, create=True).__aenter__()
    assert before == (store.file and store.file.read_bytes())


async def test_a_new_store_is_its_owners_alone(tmp_path):
    url = f"sqlite+aiosqlite:///{tmp_path}/new.db"
    async with open_store(url, create=True) as store, store.lock("sync"):
        assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}


async def test_a_lock_has_one_holder_and_is_freed_by_cancellation(store, store_url):
    held = asyncio.Event()

    async def hold():
        async with store.lock("sync"):
            held.set()
            await asyncio.Event().wait()

    holder = asyncio.create_task(hold())
    await held.wait()
    async with open_store(store_url) as other:
        with pytest.raises(Busy):
            await other.lock("sync").__aenter__()
        holder.cancel()
        await asyncio.wait([holder])
        async with other.lock("sync"):
            pass


async def test_a_server_that_is_down_is_named_without_its_password():
    with pytest.raises(Refusal, match="cannot be reached") as refusal:
        await open_store("postgresql+asyncpg://me:hunter2@127.0.0.1:9/none").__aenter__()
    assert "hunter2" not in str(refusal.value)
