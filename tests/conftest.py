import asyncio
import os

import pytest

pytest_plugins = ["tests.support.stores"]


def pytest_configure(config):
    """Only the tests marked `model` get the language model, whether or not it is here."""
    if config.option.markexpr != "model":
        os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": os.devnull}


@pytest.fixture(scope="session")
def synced_campus(tmp_path_factory):
    from tests.support.campus import build

    folder = tmp_path_factory.mktemp("campus")
    asyncio.run(build(folder))
    return folder


@pytest.fixture
async def campus(synced_campus, tmp_path):
    from tests.support.campus import copy_of

    async with copy_of(synced_campus, tmp_path / "campus") as copy:
        yield copy
