"""Versioned documents. A layer's readers see all of one version or all of the next."""

import asyncio
import itertools
import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, delete, insert, select, tuple_

from storage.database import Store
from storage.tables.published import documents, publications

# Short transactions with a pause between them let a serving process write meanwhile.
BATCH = 250
PAUSE_SECONDS = 0.005

FETCHED_AT_ONCE = 250

_CURRENT = select(publications)
_FETCH = select(documents.c.key, documents.c.body).where(
    documents.c.version == bindparam("version"),
    documents.c.kind == bindparam("kind"),
    documents.c.key.in_(bindparam("keys", expanding=True)),
)


@dataclass(frozen=True)
class Publication:
    version: str
    fingerprint: str  # of the records and settings that it was derived from
    published_at: float


async def current(store: Store) -> dict[str, Publication]:
    return {layer: Publication(*rest) for layer, *rest in await store.rows(_CURRENT)}


async def fetch(store: Store, version: str, kind: str, keys: Sequence[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for start in range(0, len(keys), FETCHED_AT_ONCE):
        if start:
            await asyncio.sleep(0)  # `rows` can hold the event loop, so others get a turn
        wanted = {"version": version, "kind": kind, "keys": keys[start : start + FETCHED_AT_ONCE]}
        found.update((key, body) for key, body in await store.rows(_FETCH, wanted))
    return found


async def keys(store: Store, version: str, kind: str) -> list[str]:
    query = select(documents.c.key).where(documents.c.version == version, documents.c.kind == kind)
    async with store.read() as connection:
        return sorted(await connection.scalars(query))


async def stage(store: Store, items: Iterable[tuple[str, str, bytes]]) -> str:
    """Writes (kind, key, body) items under a new version that nobody reads yet."""
    version = secrets.token_hex(6)
    rows = ({"version": version, "kind": k, "key": key, "body": body} for k, key, body in items)
    while batch := list(itertools.islice(rows, BATCH)):
        async with store.write() as connection:
            await connection.execute(insert(documents), batch)
        await asyncio.sleep(PAUSE_SECONDS)
    return version


async def publish(store: Store, versions: dict[str, str], fingerprint: str) -> None:
    """Switches the named layers at once, then clears the rest. Hold the sync lock."""
    async with store.write() as connection:
        await connection.execute(delete(publications).where(publications.c.layer.in_(versions)))
        stamp = {"fingerprint": fingerprint, "published_at": time.time()}
        rows = [{"layer": layer, "version": v, **stamp} for layer, v in versions.items()]
        await connection.execute(insert(publications), rows)
    await _sweep(store)


async def _sweep(store: Store) -> None:
    live = {publication.version for publication in (await current(store)).values()}
    async with store.read() as connection:
        stored = set(await connection.scalars(select(documents.c.version).distinct()))
    identity = (documents.c.version, documents.c.kind, documents.c.key)
    for version in stored - live:
        batch = select(*identity).where(documents.c.version == version).limit(BATCH)
        while True:
            async with store.write() as connection:
                gone = await connection.execute(
                    delete(documents).where(tuple_(*identity).in_(batch))
                )
            if not gone.rowcount:
                break
            await asyncio.sleep(PAUSE_SECONDS)
