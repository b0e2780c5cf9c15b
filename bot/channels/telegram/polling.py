"""Long polling that acknowledges an update only after it is stored.

The library's own updater acknowledges first, so a crash would drop its backlog.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from telegram import Update
from telegram.error import Conflict

from bot.channels.telegram.contact import Contact
from bot.channels.telegram.events import WANTED_UPDATES
from bot.channels.telegram.transport import Client
from bot.channels.telegram.updates import readable, update_id
from bot.operations.metrics import LAST_POLL
from storage.database import Busy, Store
from storage.faults import FAULTS

log = logging.getLogger(__name__)

POLL_SECONDS = 20
STANDBY_SECONDS = 2.0
LOCK_SECONDS = 60  # taken afresh this often, since a database restart frees it unnoticed
IDLE_SECONDS = 0.02  # against spinning on a server that does not hold a poll open

Receive = Callable[[Sequence[Update]], Awaitable[bool]]


class Poller:
    def __init__(self, bot: Client, contact: Contact, store: Store, receive: Receive) -> None:
        self.since = time.monotonic()
        self.polled_at: float | None = None
        self.standing_by = False
        self._bot = bot
        self._contact = contact
        self._store = store
        self._receive = receive
        self._offset: int | None = None

    async def run(self) -> None:
        """Of the replicas on one store, one polls and the others stand by."""
        while True:
            try:
                async with self._store.lock("poller"):
                    if self.standing_by:
                        self.standing_by, self.polled_at, self._offset = False, None, None
                        self.since = time.monotonic()
                    await self._poll_for(LOCK_SECONDS)
                continue
            except Busy:
                if not self.standing_by:
                    log.info("Another replica is polling; this one stands by and shares the inbox.")
                self.standing_by = True
            except FAULTS:
                log.exception("The store could not be reached; polling waits for it.")
            await asyncio.sleep(STANDBY_SECONDS)

    async def _poll_for(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            updates = await self._contact.insist(self._fetch)
            if updates and not await self._receive(readable(updates, self._bot)):
                continue
            # An offset that has been acknowledged is dropped: after a quiet week, ids start anew.
            ids = [number for number in map(update_id, updates) if number is not None]
            self._offset = ids[-1] + 1 if ids else None
            self.polled_at = time.monotonic()
            LAST_POLL.set_to_current_time()
            if not ids:
                await asyncio.sleep(IDLE_SECONDS)

    async def _fetch(self) -> Any:
        healthy = self.polled_at is not None and not self._contact.fault
        seconds = POLL_SECONDS if healthy else 0  # so that /healthz learns of success at once
        try:
            return await self._bot.raw_updates(self._offset, seconds, WANTED_UPDATES)
        except Conflict as error:
            if self.polled_at is not None or "webhook is active" not in error.message:
                raise
        log.warning("This bot had a webhook. It is removed, since telegram.webhook_url is empty.")
        await self._bot.delete_webhook()
        return ()
