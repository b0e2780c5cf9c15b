"""What another release or an interrupted command left published is rebuilt with nobody asking."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.settings.config import Settings
from bot.sync.outdated import is_unreadable
from storage.database import Busy, Store, open_store

REBUILDING = "Another release wrote what is published, so it is being rebuilt from the records."
RETRY_SECONDS = 0.5


@asynccontextmanager
async def open_published(settings: Settings) -> AsyncIterator[Store]:
    """The store, for a command that reads published documents."""
    async with open_store(settings.store_url) as store:
        await make_readable(store, settings)
        yield store


async def make_readable(store: Store, settings: Settings) -> None:
    """Waits for a sync under way, which may be doing just that."""
    if await is_unreadable(store):
        print(REBUILDING, file=sys.stderr)
    while await is_unreadable(store):
        from bot.sync.pipeline import catch_up

        try:
            await catch_up(store, settings)
        except Busy:
            await asyncio.sleep(RETRY_SECONDS)
