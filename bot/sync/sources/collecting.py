"""Turns the configured drop folders and addresses into files that are ready and changed."""

import asyncio
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.settings.config import Settings
from bot.settings.sources import is_address
from bot.sync.sources.download import download, name_of
from storage.database import Store
from storage.errors import Refusal
from storage.importing.formats.files import ends_properly, exports_in, list_files
from storage.scratch import scratch_folder
from storage.sync import source_marks
from storage.sync.source_marks import Mark

SETTLE_ROUNDS = 3
NEW = Mark(0, "")


@dataclass(frozen=True)
class Delivery:
    paths: dict[Path, int]  # each with the round in which it arrived; below 0 if outdated
    full: bool
    _store: Store
    _marks: dict[str, Mark]
    _applied: frozenset[str] = frozenset()
    outdated: int = 0  # unchanged sources that another sync has followed

    async def done(self) -> None:
        """Call once the files are synced, so that they are not delivered again."""
        if self.paths:
            await source_marks.remember(self._store, self._marks, self._applied)


@asynccontextmanager
async def collect(
    settings: Settings, store: Store, only_changed: bool = True, full: bool = False
) -> AsyncIterator[Delivery]:
    """Full sources come all together or not at all. Downloads last until the block ends."""
    sources, full = settings.sources, full or settings.sources.full
    addresses = list(dict.fromkeys(filter(is_address, sources.paths)))
    files = await _settled_files(settings, waits=not only_changed)
    if files is None:
        yield Delivery({}, full, store, {})
        return
    known, some_gone = await source_marks.recall(store, [*map(str, files), *addresses])
    this_round = max((mark.arrival for mark in known.values()), default=0) + 1
    marks = {str(file): Mark(this_round, look) for file, look in files.items()}
    kept = {source for source, mark in marks.items() if mark.look == known.get(source, NEW).look}
    with scratch_folder() as scratch:
        paths: dict[str, Path | None] = {str(file): file for file in files}
        for address in addresses:
            before = known.get(address, NEW).look
            got = await download(address, _new_folder(scratch), settings, before)
            paths[address], marks[address] = got.file, Mark(this_round, got.mark)
            kept |= set() if got.changed else {address}
        marks |= {source: known[source]._replace(look=marks[source].look) for source in kept}
        standing = await source_marks.standing_sync(store)
        outdated = {source for source in kept if marks[source].sync < standing}
        wants_all = not only_changed or (full and (some_gone or len(kept) < len(marks)))
        due: dict[Path, int] = {}
        unread = kept if not wants_all else set() if full else outdated
        for source in (source for source in marks if source not in unread):
            path = paths[source] or (await download(source, _new_folder(scratch), settings)).file
            if path and source not in kept and sources.final_line_break and not ends_properly(path):
                raise _unfinished(source)
            arrival = marks[source].arrival - (this_round if source in outdated else 0)
            due |= {path: arrival} if path else {}
        if not marks and not only_changed:
            raise Refusal(
                "There is nothing to sync. Name a file, or put exports where `paths` under "
                "[sources] points."
            )
        yield Delivery(
            due, full, store, marks, frozenset({*marks} - unread - outdated), len(outdated)
        )


def _unfinished(source: str) -> Refusal:
    return Refusal(
        f"{name_of(source) if is_address(source) else source} stops in the middle of a line or "
        "table, so it may be cut short, and nothing was synced. If it is whole, end it with a line "
        "break; if its writer never does, set `final_line_break = false` under [sources]."
    )


def _new_folder(parent: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=parent))


async def _settled_files(settings: Settings, waits: bool) -> dict[Path, str] | None:
    """None while a file is still being written, since its neighbours may belong with it."""
    places = [settings.path(path) for path in settings.sources.paths if not is_address(path)]
    quiet = min(settings.sources.settle_seconds, 1) if waits else settings.sources.settle_seconds
    for _ in range(SETTLE_ROUNDS):
        files = _marked(places, settings)
        # The change time, unlike the modification time, is not one that a copy brings along.
        youngest = max((file.stat().st_ctime for file in files), default=0)
        await asyncio.sleep(min(max(youngest + quiet - time.time(), 0), quiet))
        if _marked(places, settings) == files:
            return files
    if waits:
        raise Refusal("A source file is still being written. Sync again once it is complete.")
    return None


def _marked(places: Sequence[Path], settings: Settings) -> dict[Path, str]:
    filled = [place for place in places if not place.is_dir() or exports_in(place)]
    stats = {file: file.stat() for file in list_files(filled, settings.exports)}
    return {file: f"{s.st_size} {s.st_mtime_ns} {s.st_ino}" for file, s in stats.items()}
