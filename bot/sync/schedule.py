"""Scheduled syncs. Each runs in a process of its own, so that nobody waits for training."""

import asyncio
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from bot.settings.config import Settings
from bot.sync import upgrading
from bot.sync.unattended import NO_SOURCES
from storage.database import Busy, Store, open_store
from storage.errors import Refusal
from storage.sync import last_failure

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# -P keeps a `bot` or `engine` folder in the working directory from shadowing ours.
CHILD = (sys.executable, "-P", "-m", "bot.sync.unattended")


async def keep_in_step(
    settings: Settings,
    store: Store,
    on_failure: Callable[[str], None],
    woken: asyncio.Event | None = None,
) -> None:
    """Runs until cancelled. A failure is told, and the next round tries again. `woken` brings that
    round forward."""
    woken = woken or asyncio.Event()
    while True:
        woken.clear()
        # Whichever replica holds this lock does the round for all.
        try:
            with suppress(Busy):
                async with store.lock("schedule"):
                    if (
                        settings.sources.paths
                        or await upgrading.is_behind(store)
                        or await upgrading.can_now_encode(store, settings)
                    ):
                        failure = await sync_in_child(settings)
                        await last_failure.note(store, failure)
                        if failure:
                            on_failure(failure)
        except Exception as error:  # a store that is down for a while must not end the schedule
            on_failure(f"The sync could not be started ({type(error).__name__}).")
        with suppress(TimeoutError):
            await asyncio.wait_for(woken.wait(), settings.sources.every_minutes * 60)


async def prepare(settings: Settings, tell: Callable[[str], None]) -> None:
    """Before serving, since no answer can be drawn from documents of another shape."""
    async with open_store(settings.store_url, create=True) as store:
        if await upgrading.is_unreadable(store):
            tell(upgrading.REBUILDING)
        while await upgrading.is_unreadable(store):
            try:
                async with store.lock("sync"):  # a child would find it held, and do nothing
                    pass
            except Busy:
                await asyncio.sleep(upgrading.RETRY_SECONDS)
                continue
            if failure := await sync_in_child(settings, NO_SOURCES):
                raise Refusal(f"What is published could not be rebuilt: {failure}")


async def sync_in_child(settings: Settings, *options: str) -> str | None:
    """Returns why it failed, if it did. The child reads the config file afresh."""
    child = await asyncio.create_subprocess_exec(
        *CHILD,
        str(settings.file),
        *options,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env=os.environ | ONE_THREAD | {"PYTHONIOENCODING": "utf-8"},
    )
    try:
        said, _ = await child.communicate()
    finally:
        # A sync is safe to kill at any point, and the next one takes up what it left.
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode == 0:
        return None
    return said.decode().strip() or f"The sync process ended with code {child.returncode}."
