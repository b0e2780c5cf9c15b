"""Costly folders, built by whichever worker first needs them."""

import asyncio
import os
import shutil

import pytest
from filelock import FileLock


@pytest.fixture(scope="session")
def built_once(tmp_path_factory):
    """`built_once(name, build)` gives the folder that `await build(folder)` filled. Copy it."""
    root = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        root = root.parent

    def built(name, build):
        folder, done = root / name, root / f"{name}.done"
        with FileLock(root / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                asyncio.run(build(folder))
                done.touch()
        return folder

    return built
