"""Telegram updates, from before they are acknowledged until they are answered."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, update

from storage.database import Store
from storage.tables.base import care_of, declaring
from storage.tables.inbox import inbox, long_buttons, replicas, seen_updates, telegram_bot

SEEN_SECONDS = 25 * 3600  # Telegram offers an update for a day
BUTTON_SECONDS = 30 * 86400

# PostgreSQL's writers to the inbox go one at a time, as SQLite's do anyway.
_TAKE_TURN = select(func.pg_advisory_xact_lock(0x496E626F))
_SEEN = select(seen_updates.c.key).where(seen_updates.c.key.in_(bindparam("keys", expanding=True)))
_REMEMBER, _ADD = insert(seen_updates), insert(inbox)
_next, _earlier, _taken = inbox.alias("next"), inbox.alias("earlier"), inbox.alias("taken")
_FIRST_OF_IDLE_CHATS = (
    select(_next.c.key, _next.c.update_id, _next.c.chat, _next.c.body, _next.c.parts_sent)
    .where(
        ~exists().where(_earlier.c.chat == _next.c.chat, _earlier.c.update_id < _next.c.update_id),
        _next.c.chat.not_in(select(_taken.c.chat).where(_taken.c.replica > "")),
    )
    .order_by(_next.c.update_id)
    .limit(bindparam("room"))
)
_NAMED = inbox.c.key.in_(bindparam("keys", expanding=True))
_CLAIM = update(inbox).where(_NAMED).values(replica=bindparam("claimant"))
_FINISH = delete(inbox).where(_NAMED)


@dataclass(frozen=True)
class Entry:
    key: str  # the same whenever the same update is delivered
    update_id: int
    chat: str
    body: bytes
    parts_sent: int = 0  # of an answer in several messages


async def exchange(
    store: Store, replica: str, arrived: Sequence[Entry], answered: Sequence[str], room: int
) -> list[Entry]:
    """In one commit: stores new updates, drops answered ones and claims up to `room` more.

    A chat has at most one update claimed at a time, by any replica, and it is the oldest.
    """

    def work(connection: Connection) -> list[Entry]:
        if not store.file:
            connection.execute(_TAKE_TURN)
        if arrived:
            _add_unseen(connection, {entry.key: entry for entry in arrived})
        if answered:
            connection.execute(_FINISH, {"keys": answered})
        claimed = [Entry(*row) for row in connection.execute(_FIRST_OF_IDLE_CHATS, {"room": room})]
        if claimed:
            connection.execute(_CLAIM, {"claimant": replica, "keys": [e.key for e in claimed]})
        return claimed

    # Only what is about to be acknowledged must outlast a power cut.
    return await store.transact(work, durable=bool(arrived))


def _add_unseen(connection: Connection, entries: dict[str, Entry]) -> None:
    seen = set(connection.scalars(_SEEN, {"keys": list(entries)}))
    if unseen := [entry for key, entry in entries.items() if key not in seen]:
        connection.execute(_REMEMBER, [{"key": e.key, "at": time.time()} for e in unseen])
        connection.execute(_ADD, [vars(entry) for entry in unseen])


async def note_progress(store: Store, key: str, parts_sent: int) -> None:
    async with store.write() as connection:
        await connection.execute(
            update(inbox).where(inbox.c.key == key).values(parts_sent=parts_sent)
        )


async def waiting(store: Store) -> int:
    async with store.read() as connection:
        return await connection.scalar(select(func.count()).select_from(inbox)) or 0


async def renew(store: Store, replica: str, seconds: float) -> int:
    """Extends a replica's lease and frees the claims of lapsed ones. Gives how many are alive."""
    now = time.time()
    lease = {"leased_until": now + seconds}
    async with store.write() as connection:
        if not store.file:
            await connection.execute(_TAKE_TURN)
        await connection.execute(
            store.insert(replicas)
            .values(id=replica, **lease)
            .on_conflict_do_update(index_elements=["id"], set_=lease)
        )
        await connection.execute(delete(replicas).where(replicas.c.leased_until < now))
        alive = list(await connection.scalars(select(replicas.c.id)))
        await connection.execute(
            update(inbox).where(inbox.c.replica.not_in(alive)).values(replica=None)
        )
    return len(alive)


async def release(store: Store, replica: str, keep: Collection[str] = ()) -> None:
    """Gives back a replica's claims, except those on the keys in `keep`."""
    mine = update(inbox).where(inbox.c.replica == replica, inbox.c.key.not_in(keep))
    async with store.write() as connection:
        await connection.execute(mine.values(replica=None))


async def keep_buttons(store: Store, chat: str, bodies: Mapping[str, bytes]) -> None:
    expiry = {"expires_at": time.time() + BUTTON_SECONDS}
    upsert = store.insert(long_buttons).on_conflict_do_update(
        index_elements=["chat", "token"], set_=expiry
    )
    rows = [{"chat": chat, "token": t, "body": body, **expiry} for t, body in bodies.items()]
    async with store.write() as connection:
        await connection.execute(upsert, rows)


async def button(store: Store, chat: str, token: str) -> bytes | None:
    query = select(long_buttons.c.body).where(
        long_buttons.c.chat == chat,
        long_buttons.c.token == token,
        long_buttons.c.expires_at > time.time(),
    )
    return next((row.body for row in await store.rows(query)), None)


async def forget_buttons(store: Store, chat: str) -> None:
    async with store.write() as connection:
        for table in declaring("channel_chat"):
            column = table.c[care_of(table)["channel_chat"]]
            await connection.execute(delete(table).where(column == chat))


async def clear_expired(store: Store) -> None:
    now = time.time()
    async with store.write() as connection:
        await connection.execute(delete(seen_updates).where(seen_updates.c.at < now - SEEN_SECONDS))
        await connection.execute(delete(long_buttons).where(long_buttons.c.expires_at < now))


async def bot_username(store: Store) -> str:
    """As Telegram last gave it, or "" before the first contact."""
    async with store.read() as connection:
        return await connection.scalar(select(telegram_bot.c.username)) or ""


async def set_bot_username(store: Store, username: str) -> None:
    async with store.write() as connection:
        await connection.execute(delete(telegram_bot).where(telegram_bot.c.username != username))
        await connection.execute(
            store.insert(telegram_bot).values(username=username).on_conflict_do_nothing()
        )
