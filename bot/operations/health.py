"""/healthz: whether the store answers, and whether polling still succeeds."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Literal

from aiohttp import web

from storage import publishing
from storage.database import Store
from storage.faults import FAULTS

STORE_SECONDS = 3


@dataclass(frozen=True)
class Reception:
    mode: Literal["off", "polling", "standby", "webhook"]
    fault: str | None = None
    seconds_since_poll: float | None = None  # or since the start, before the first


def add_health(
    app: web.Application,
    store: Store,
    receptions: Mapping[str, Callable[[], Reception]],
    silence_seconds: float,
) -> None:
    async def health(_request: web.Request) -> web.Response:
        state, heard = await _state_of(store), {name: ask() for name, ask in receptions.items()}
        silence = max((each.seconds_since_poll or 0 for each in heard.values()), default=0)
        well = state in ("ok", "not synced") and silence <= silence_seconds
        channels = {name: asdict(each) for name, each in heard.items()}
        return web.json_response(
            {"status": "ok" if well else "failing", "store": state, **channels},
            status=200 if well else 503,
            headers={"Cache-Control": "no-store"},
        )

    app.router.add_get("/healthz", health)


async def _state_of(store: Store) -> str:
    if store.file and not store.file.exists():  # open connections would go on reading a deleted one
        return "unavailable"
    try:
        async with asyncio.timeout(STORE_SECONDS):
            if await store.is_read_only():
                return "read-only"
            return "ok" if await publishing.current(store) else "not synced"
    except FAULTS:
        return "unavailable"
