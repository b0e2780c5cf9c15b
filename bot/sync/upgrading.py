"""What another release or an interrupted command left published is rebuilt with nobody asking."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.meaning import files
from bot.settings.config import Settings
from bot.sync import staleness
from bot.sync.layers import LAYERS
from bot.sync.staleness import Fingerprint
from storage import publishing
from storage.database import Busy, Store, open_store
from storage.records.state import read_state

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


async def is_unreadable(store: Store) -> bool:
    return any(each.shapes != staleness.shapes() for each in (await _stamps(store)).values())


async def is_behind(store: Store) -> bool:
    """Models kept by `--no-train` and settings not yet synced are the operator's own choice."""
    async with store.read() as connection:
        state = await read_state(connection)
    stamps, release = await _stamps(store), (staleness.shapes(), staleness.code())
    facts = (stamps.get(layer.name, Fingerprint()) for layer in LAYERS if not layer.trains)
    return (
        bool(state.revision and not stamps)
        or any(state.revision_of(table) != seen for f in facts for table, seen in f.tables.items())
        or any((each.shapes, each.code) != release or each.has_expired for each in stamps.values())
    )


async def can_now_encode(store: Store, settings: Settings) -> bool:
    """The language model has come since a layer had to do without it."""
    stamps = await _stamps(store)
    encoding = (stamps[layer.name] for layer in LAYERS if layer.encodes and layer.name in stamps)
    did_without = any(not each.has_model for each in encoding)
    return did_without and await asyncio.to_thread(files.is_here, settings)


async def _stamps(store: Store) -> dict[str, Fingerprint]:
    current = await publishing.current(store)
    return {layer: Fingerprint.of(each) for layer, each in current.items()}
