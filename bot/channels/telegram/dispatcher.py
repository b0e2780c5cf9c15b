"""Moves updates through the inbox: each chat's in order, and different chats side by side."""

import asyncio
import itertools
import logging
import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from bot.channels.telegram.pacing import Pacer
from bot.channels.telegram.retry import back_off
from storage.database import Store
from storage.faults import FAULTS
from storage.messaging import inbox
from storage.messaging.inbox import Entry

log = logging.getLogger(__name__)

MOST_CHATS = 256  # being answered at once
ATTEMPTS = 15
LEASE_SECONDS = 15.0
RENEW_SECONDS = 2.0


class Dispatcher:
    """Whatever arrived or was answered during one commit shares the next."""

    def __init__(
        self, store: Store, pacer: Pacer, answer: Callable[[Entry], Awaitable[None]]
    ) -> None:
        self._store = store
        self._pacer = pacer
        self._answer = answer
        # A SQLite store has one serving process, which takes over its predecessor's claims at once.
        self._replica = "sole" if store.file else secrets.token_hex(8)
        self._arrivals: list[tuple[Sequence[Entry], asyncio.Future[bool]]] = []
        self._answered: list[str] = []
        self._working: dict[str, asyncio.Task[None]] = {}
        self._wake = asyncio.Event()
        self._store_works = asyncio.Event()
        self._renew_at = 0.0
        self._stopping = False

    async def accept(self, entries: Sequence[Entry]) -> bool:
        """True once the updates are safely stored, and so may be acknowledged."""
        if self._stopping:
            return False
        stored = asyncio.get_running_loop().create_future()
        self._arrivals.append((entries, stored))
        self._wake.set()
        return bool(await stored)

    async def run(self) -> None:
        """Ends after `stop`, when the answers under way are done."""
        waits = back_off()
        try:
            while not self._stopping or self._working or self._answered or self._arrivals:
                self._wake.clear()
                try:
                    await self._keep_lease()
                    await self._exchange()
                except FAULTS:
                    log.exception("The inbox could not be written; trying again.")
                    self._store_works.clear()
                    self._tell_arrivals(len(self._arrivals), stored=False)
                    await asyncio.sleep(next(waits))
                    continue
                waits = back_off()
                if self._working or not self._stopping:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(RENEW_SECONDS):
                            await self._wake.wait()
        finally:
            self._stopping = True
            self._tell_arrivals(len(self._arrivals), stored=False)
            for task in self._working.values():
                task.cancel()
            await asyncio.gather(*self._working.values(), return_exceptions=True)

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()

    async def leave(self) -> None:
        """Hands what is unanswered to the other replicas, or to the next start."""
        await inbox.exchange(self._store, self._replica, (), self._answered, room=0)
        await inbox.renew(self._store, self._replica, seconds=-1)

    async def _keep_lease(self) -> None:
        if not self._store_works.is_set():  # a commit that seemed to fail may have made claims
            await inbox.release(self._store, self._replica, [*self._working, *self._answered])
            self._store_works.set()
        now = asyncio.get_running_loop().time()
        if not self._store.file and now >= self._renew_at:
            self._pacer.replicas = await inbox.renew(self._store, self._replica, LEASE_SECONDS)
            self._renew_at = now + RENEW_SECONDS

    async def _exchange(self) -> None:
        batches, answered = len(self._arrivals), list(self._answered)
        arrived = [entry for entries, _ in self._arrivals for entry in entries]
        room = 0 if self._stopping else MOST_CHATS - len(self._working)
        claimed = await inbox.exchange(self._store, self._replica, arrived, answered, room)
        self._tell_arrivals(batches, stored=True)
        del self._answered[: len(answered)]
        for entry in claimed:
            # After a lapsed lease, we may be handed what we are still answering.
            if entry.key not in self._working and entry.key not in self._answered:
                self._working[entry.key] = asyncio.create_task(self._work(entry))

    def _tell_arrivals(self, batches: int, *, stored: bool) -> None:
        for _, future in self._arrivals[:batches]:
            if not future.done():
                future.set_result(stored)
        del self._arrivals[:batches]

    async def _work(self, entry: Entry) -> None:
        """Tries for some minutes, so that one unanswerable update cannot silence a chat."""
        for seconds in itertools.islice(back_off(), ATTEMPTS):
            try:
                await self._answer(entry)
            except FAULTS:
                log.exception("The store failed during an answer.")
                await asyncio.sleep(seconds)
                await self._store_works.wait()
                continue
            except Exception:
                log.exception("An update could not be answered, and was dropped.")
            break
        else:
            log.error("The store kept failing on one update, which was dropped.")
        del self._working[entry.key]
        self._answered.append(entry.key)
        self._wake.set()
