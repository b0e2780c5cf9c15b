"""Empty stores for tests: SQLite always, and PostgreSQL under the `postgres` marker."""

import asyncio
import os
import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor

import asyncpg
import pytest
from sqlalchemy import make_url

from storage.database import open_store


def _finish(coroutine):
    """In a thread of its own, so that plain and async tests can share these fixtures."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


async def _migrate(url):
    async with open_store(url, create=True):
        pass


async def _administer(server, statement):
    connection = await asyncpg.connect(
        server.set(drivername="postgresql").render_as_string(hide_password=False)
    )
    try:
        await connection.execute(statement)
    finally:
        await connection.close()


@pytest.fixture(scope="session")
def empty_sqlite_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("empty") / "coursewise.db"
    _finish(_migrate(f"sqlite+aiosqlite:///{file}"))
    return file


@pytest.fixture
def sqlite_url(tmp_path, empty_sqlite_file):
    """Lies where a config file in `tmp_path` looks by default."""
    return f"sqlite+aiosqlite:///{shutil.copy(empty_sqlite_file, tmp_path)}"


@pytest.fixture
def postgres_url():
    if "COURSEWISE_TEST_POSTGRES" not in os.environ:
        pytest.fail("Set COURSEWISE_TEST_POSTGRES, like postgresql://postgres@127.0.0.1/postgres")
    server = make_url(os.environ["COURSEWISE_TEST_POSTGRES"])
    name = f"coursewise_test_{secrets.token_hex(6)}"
    _finish(_administer(server, f"CREATE DATABASE {name}"))
    url = server.set(drivername="postgresql+asyncpg", database=name)
    yield url.render_as_string(hide_password=False)
    _finish(_administer(server, f"DROP DATABASE {name} WITH (FORCE)"))


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def store_url(request):
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
async def store(store_url):
    async with open_store(store_url, create=True) as store:
        yield store
