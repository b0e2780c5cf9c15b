import asyncio

import pytest

pytest_plugins = ["tests.stores"]


@pytest.fixture(scope="session")
def synced_campus(tmp_path_factory):
    from tests.campus import build

    folder = tmp_path_factory.mktemp("campus")
    asyncio.run(build(folder))
    return folder


@pytest.fixture
async def campus(synced_campus, tmp_path):
    from tests.campus import copy_of

    async with copy_of(synced_campus, tmp_path / "campus") as copy:
        yield copy
