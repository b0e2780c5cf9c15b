"""The way in: a channel's address becomes a chat, and a chat's roles become a reader."""

import time
from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass

from bot.access.reader import Reader
from bot.access.scope import Scope, Turns, local_time
from bot.accounts.chat import ChannelChat, ChatState, TrustedChat, Unstored, chat_id, read_state
from bot.accounts.people import People, SignedIn
from bot.messages import Incoming
from bot.published import documents
from bot.published.cache import DocumentCache
from bot.settings.config import Settings
from storage.accounts import linking
from storage.database import Store
from storage.encryption.cipher import Cipher
from storage.messaging import outbox
from storage.messaging.student_news import News


@dataclass(frozen=True)
class Mail:
    """What one person is due to hear, leased to the caller."""

    role: str
    person_id: str
    address: str
    state: ChatState
    rows: tuple[int, ...]
    events: tuple[tuple[str, int], ...]  # with the alert's id
    news: frozenset[News]  # a student's


class Gate:
    def __init__(
        self, store: Store, cipher: Cipher, settings: Settings, *, logs_looks: bool = True
    ) -> None:
        """`logs_looks` is off for the operator, who only borrows a member of staff's rights."""
        self._store, self._cipher, self._logs_looks = store, cipher, logs_looks
        self._cache, self._unstored = DocumentCache(store), Unstored()
        self._people = People(store, self._cache, settings)
        self.settings, self._turns = settings, Turns()

    async def enter(self, sender: Incoming) -> ChannelChat:
        chat = ChannelChat(self._store, self._people, self._unstored, self._cipher, sender)
        await chat.load()
        return chat

    async def linked_roles(self, channel: str, address: str) -> dict[str, str]:
        stored = await linking.find_chat(self._store, chat_id(self._cipher, channel, address))
        return stored.roles if stored and await self._people.are_one(stored.roles.items()) else {}

    async def signed_in(self, channel: str, address: str) -> SignedIn | None:
        roles = await self.linked_roles(channel, address)
        return await self._people.signed_in(roles) if roles else None

    async def unlink(self, channel: str, address: str) -> None:
        await linking.unlink(self._store, await self.linked_roles(channel, address))

    def trust(self, role: str, person_id: str, chat: str) -> TrustedChat:
        key = self._cipher.fingerprint(f"{role} {person_id} {chat}")
        return TrustedChat(self._store, self._people, self._unstored, key, {role: person_id})

    async def set_reachable(self, channel: str, address: str, reachable: bool) -> None:
        key = chat_id(self._cipher, channel, address)
        await linking.update_chat(self._store, key, reachable=reachable)

    async def reader(self, roles: dict[str, str]) -> Reader | None:
        """None until something has been synced."""
        published = await self._cache.latest()
        catalogue = await published.get(documents.CATALOGUE)
        if catalogue is None:
            return None
        scope = Scope(
            self._store,
            self._cipher,
            self.settings,
            published,
            catalogue,
            self._logs_looks,
            self._turns,
        )
        return await Reader.of(scope, roles)

    async def due_mail(self, channel: str, address: str | None) -> AsyncIterator[Mail]:
        only = None if address is None else chat_id(self._cipher, channel, address)
        for each in await outbox.waiting(self._store, channel, only):
            if not self._allows(each.preferences):
                continue
            to, state = self._cipher.decrypt(each.address), read_state(self._cipher, each.state)
            if not await self.linked_roles(channel, to):
                continue
            if mail := await self._lease(each.role, each.person_id, to, state):
                yield mail

    async def due_to(self, role: str, person_id: str, chat: str) -> AsyncIterator[Mail]:
        """For a trusted chat, which has no link."""
        state = self.trust(role, person_id, chat).state
        allowed = self._allows(await outbox.preferences(self._store, role, person_id))
        if allowed and (mail := await self._lease(role, person_id, chat, state)):
            yield mail

    def _allows(self, preferences: outbox.Preferences) -> bool:
        now = time.time()
        return preferences.allow(now, local_time(self.settings, now).hour)

    async def _lease(self, role: str, person_id: str, to: str, state: ChatState) -> Mail | None:
        entries = await outbox.lease(self._store, role, person_id)
        events = tuple((entry.event, entry.alert_id) for entry in entries.values())
        news = frozenset(News(*entry.about) for entry in entries.values() if entry.about)
        return Mail(role, person_id, to, state, tuple(entries), events, news) if entries else None

    async def keep_mail(self, rows: Collection[int]) -> None:
        await outbox.renew(self._store, rows)

    async def mail_sent(self, role: str, person_id: str, rows: Collection[int]) -> None:
        await self.drop_mail(rows)
        await outbox.set_preferences(self._store, role, person_id, last_sent_at=time.time())

    async def drop_mail(self, rows: Collection[int]) -> None:
        await outbox.discard(self._store, rows)
