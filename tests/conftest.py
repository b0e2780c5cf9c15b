import gc
import os

import pytest

pytest_plugins = ["tests.support.built_once", "tests.support.stores"]


def pytest_configure(config):
    """Only the tests marked `model` get the language model, whether or not it is here."""
    if config.option.markexpr != "model":
        os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": os.devnull}
    gc.set_threshold(50_000)  # or it keeps searching every library and test that is loaded


@pytest.fixture(scope="session")
def synced_campus(built_once):
    from tests.support.campus import build

    return built_once("campus", build)


@pytest.fixture
async def campus(synced_campus, tmp_path):
    from tests.support.campus import copy_of

    async with copy_of(synced_campus, tmp_path / "campus") as copy:
        yield copy
