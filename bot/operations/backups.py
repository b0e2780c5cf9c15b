"""`backup` and `restore`, both safe while the bot runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from sqlalchemy import URL, make_url

from bot.config import Settings
from storage import erasure, privacy, restoring, restoring_reach, traits
from storage.backup import copy_checked, is_damaged, write_backup
from storage.database import Busy, Store, open_store
from storage.errors import Refusal
from storage.scratch import scratch_folder
from storage.sealed import key_fits


async def back_up(settings: Settings, target: Path) -> list[str]:
    file = _store_file(settings, "pg_dump")
    async with open_store(settings.store_url):
        await asyncio.to_thread(write_backup, file, target)
    key = settings.path(settings.storage.key_file)
    reminder = f"It leaves out the key, {key}: keep a copy of that in another place."
    return [f"The store is backed up to {target}.", *([reminder] if key.exists() else [])]


async def restore(settings: Settings, backup: Path) -> list[str]:
    file = _store_file(settings, "pg_restore")
    file.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(file.parent) as folder:
        copy = folder / "backup.db"
        await asyncio.to_thread(copy_checked, backup, copy)
        url = URL.create("sqlite+aiosqlite", database=str(copy)).render_as_string()
        async with open_store(url) as saved:
            notes = await _check_key(saved, settings.path(settings.storage.key_file))
            async with _live_store(settings, file, notes) as live:
                notes += await _keep_ended(live, saved, settings)
                await asyncio.to_thread(restoring.swap_in, file, copy)
                notes += await traits.reminder(live, settings.exports)
    return [f"The store is restored from {backup}.", *notes]


def _store_file(settings: Settings, instead: str) -> Path:
    url = make_url(settings.store_url)
    if url.get_backend_name() != "sqlite":
        raise Refusal(f"This command is for a SQLite store. For PostgreSQL, use {instead}.")
    return Path(url.database or "")


async def _check_key(saved: Store, key: Path) -> list[str]:
    if await key_fits(saved, key):
        return []
    if key.exists():
        raise Refusal(
            f"The backup was encrypted with another key than {key}, so nothing was changed. "
            "Put the backup's key there or, if it is lost, move that file away."
        )
    return [f"Its links and notes are encrypted. Before `coursewise run`, put their key at {key}."]


@asynccontextmanager
async def _live_store(settings: Settings, file: Path, notes: list[str]) -> AsyncIterator[Store]:
    """Under the sync lock, and made anew if it is missing or damaged."""
    unopened = Store(make_url(settings.store_url))
    async with unopened.lock("sync"):
        damaged, missing = None, not file.exists()
        if missing or await asyncio.to_thread(is_damaged, file):
            try:
                async with unopened.lock("run"):
                    damaged = restoring.set_aside(file)
            except Busy:
                raise Refusal(
                    f"{file} is damaged or gone, and the bot still has it open. "
                    "Stop `coursewise run`, then restore."
                ) from None
        async with open_store(settings.store_url, create=True) as live:
            if damaged and not missing:
                notes.append(f"The damaged store is kept as {damaged}.")
            if damaged and (missing or not restoring.salvage(damaged, file)):
                notes.append(
                    "Revocations, erasures and opt-outs made after the backup could not be read "
                    "from the old store. If there were any, make them again."
                )
            yield live


async def _keep_ended(live: Store, saved: Store, settings: Settings) -> list[str]:
    """In the copy, so that nothing erased or out of reach is served, even for a moment."""
    held = False
    for student_id in set(await erasure.erased_ids(live)) - set(await erasure.erased_ids(saved)):
        held |= await erasure.erase(saved, student_id)
        await privacy.forget_student(saved, student_id)
    ended = await restoring_reach.end_again(live, saved)
    if held or ended:
        from bot.jobs.sync import republish

        await republish(saved, settings)
    return [
        f"Staff reach that has ended since the backup stays ended (rows: {ended:,}). "
        "Sync the newest rosters, offerings and students file to give today's."
    ] * bool(ended)
