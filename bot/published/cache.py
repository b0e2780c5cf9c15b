"""Typed reading and writing of published documents.

Every sync publishes the `records` layer; one that trains publishes `models` with it.
"""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

from pydantic import TypeAdapter

from storage import publishing
from storage.database import Store

T = TypeVar("T")
CACHED_BYTES = 16_000_000


@dataclass(frozen=True)
class Kind(Generic[T]):
    layer: Literal["records", "models"]
    name: str
    type: type[T]

    @cached_property
    def adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.type)

    def item(self, key: str, document: T) -> tuple[str, str, bytes]:
        """What `published.stage` takes."""
        return self.name, key, self.adapter.dump_json(document)


class Superseded(Exception):
    """A sync replaced the version while it was being read; start again with the latest."""


class DocumentCache:
    """Keeps the most recently read documents, which never change within a version."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._cache: OrderedDict[tuple[str, str, str], tuple[Any, int]] = OrderedDict()
        self._bytes = 0

    async def latest(self) -> "PublishedVersion":
        layers = await publishing.current(self.store)
        return PublishedVersion(self, {layer: found.version for layer, found in layers.items()})

    async def read(self, version: str, kind: Kind[T], keys: Sequence[str]) -> dict[str, T]:
        found: dict[str, T] = {}
        for key in keys:
            if (place := (version, kind.name, key)) in self._cache:
                self._cache.move_to_end(place)
                found[key] = self._cache[place][0]
        if missing := [key for key in keys if key not in found]:
            bodies = await publishing.fetch(self.store, version, kind.name, missing)
            for key, body in bodies.items():
                found[key] = kind.adapter.validate_json(body)
                self._keep((version, kind.name, key), found[key], len(body))
        return found

    def _keep(self, place: tuple[str, str, str], document: object, size: int) -> None:
        if place not in self._cache:
            self._cache[place] = document, size
            self._bytes += size
        while self._bytes > CACHED_BYTES:
            self._bytes -= self._cache.popitem(last=False)[1][1]


@dataclass(frozen=True)
class PublishedVersion:
    """The versions that one answer is drawn from."""

    cache: DocumentCache
    versions: dict[str, str]

    async def many(self, kind: Kind[T], keys: Sequence[str]) -> dict[str, T]:
        if kind.layer not in self.versions:
            return {}
        found = await self.cache.read(self.versions[kind.layer], kind, keys)
        if len(found) < len(set(keys)) and (await self.cache.latest()).versions != self.versions:
            raise Superseded
        return found

    async def get(self, kind: Kind[T], key: str = "") -> T | None:
        return (await self.many(kind, [key])).get(key)

    async def keys(self, kind: Kind[Any]) -> list[str]:
        if kind.layer not in self.versions:
            return []
        return await publishing.keys(self.cache.store, self.versions[kind.layer], kind.name)
