"""One-time codes, and the links that they make between a chat and a person."""

import hashlib
import re
import secrets
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Table, bindparam, delete, exists, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Store
from storage.tables import accounts as tables
from storage.tables.accounts import chats, invites, links, wrong_guesses
from storage.tables.records import staff

# 20 of these 31 hold 99 bits, fit a deep link, and have no two that look alike.
ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"
CODE_LENGTH = 20
GUESS_WINDOW_SECONDS = 15 * 60

ROLES = ("student", "teacher", "advisor")
Account = tuple[str, str]  # a role and an id
Redemption = Literal["linked", "took_over", "taken", "repeated", "wrong", "locked_out"]

_CHAT = (
    select(chats.c.state, chats.c.consented, chats.c.reachable, links.c.role, links.c.person_id)
    .select_from(chats.outerjoin(links))
    .where(chats.c.id == bindparam("chat"))
)
_SAVE_STATE = update(chats).where(chats.c.id == bindparam("chat"))


@dataclass(frozen=True)
class ChatKey:
    id: str
    channel: str
    address: bytes


@dataclass(frozen=True)
class StoredChat:
    state: bytes | None
    consented: bool
    reachable: bool
    roles: dict[str, str]


def looks_like_code(text: str) -> bool:
    return re.fullmatch(f"[{ALPHABET}]{{{CODE_LENGTH}}}", _plain(text)) is not None


async def issue_codes(
    store: Store, role: str, ids: Iterable[str], valid_days: float
) -> dict[str, str]:
    now = time.time()
    codes = {id_: "".join(secrets.choice(ALPHABET) for _ in range(CODE_LENGTH)) for id_ in ids}
    stamp = {"role": role, "issued_at": now, "expires_at": now + valid_days * 86400}
    rows = [{"person_id": id_, "code_hash": _hash(code), **stamp} for id_, code in codes.items()]
    async with store.write() as connection:
        await connection.execute(delete(invites).where(invites.c.expires_at < now))
        if rows:
            await connection.execute(insert(invites), rows)
    return codes


async def holder_of(store: Store, code: str) -> Account | None:
    query = select(invites.c.role, invites.c.person_id).where(invites.c.code_hash == _hash(code))
    async with store.read() as connection:
        row = (await connection.execute(query)).first()
    return (row.role, row.person_id) if row else None


async def staff_names(store: Store, role: str, staff_id: str) -> set[str]:
    held = staff.live.c
    query = select(held.name).where(held.staff_id == staff_id, held.role == role, held.name != "")
    async with store.read() as connection:
        return set(await connection.scalars(query))


async def redeem(
    store: Store,
    chat_id: str,
    code: str,
    to: ChatKey,
    guesser: str,
    most_guesses: int,
    *,
    own: Collection[Account],
    take_over: bool,
) -> Redemption:
    """Links the chat, which goes on as `to`. Ends the person's earlier link and older codes.

    A chat with a link beyond the code's `own` is somebody else's: it is erased, or left alone.
    """
    now, code_hash = time.time(), _hash(code)
    async with store.write() as connection:
        repeated = exists().where(links.c.chat_id == chat_id, links.c.code_hash == code_hash)
        if await connection.scalar(select(repeated)):
            return "repeated"
        if await _recent_guesses(connection, guesser, now) >= most_guesses:
            return "locked_out"
        valid = select(invites).where(invites.c.code_hash == code_hash, invites.c.expires_at > now)
        invite = (await connection.execute(valid.with_for_update())).first()
        if invite is None:
            await connection.execute(insert(wrong_guesses).values(guesser=guesser, at=now))
            return "wrong"
        role, person_id = invite.role, invite.person_id
        present = select(links.c.role, links.c.person_id).where(links.c.chat_id == chat_id)
        held = {(row.role, row.person_id) for row in await connection.execute(present)}
        anothers = not held.issubset(own)
        if anothers and not take_over:
            return "taken"
        for its_role, id_ in sorted({(role, person_id), *(held if anothers else ())}):
            await _unlink(store, connection, its_role, id_, now)
        older = invites.c.issued_at <= invite.issued_at
        await connection.execute(delete(invites).where(_of(invites, role, person_id), older))
        await _open_chat(store, connection, chat_id, to)
        link = {"chat_id": to.id, "code_hash": code_hash, "linked_at": now}
        await connection.execute(insert(links).values(role=role, person_id=person_id, **link))
    return "took_over" if anothers else "linked"


async def revoke(store: Store, role: str, person_id: str) -> bool:
    """Whether there was a link or a code to end."""
    async with store.write() as connection:
        linked = await connection.scalar(select(exists().where(_of(links, role, person_id))))
        await _unlink(store, connection, role, person_id, time.time())
        codes = await connection.execute(delete(invites).where(_of(invites, role, person_id)))
    return bool(linked or codes.rowcount)


async def unlink(store: Store, roles: dict[str, str]) -> None:
    async with store.write() as connection:
        for role, person_id in roles.items():
            await _unlink(store, connection, role, person_id, time.time())


async def find_chat(store: Store, chat_id: str) -> StoredChat | None:
    rows = await store.rows(_CHAT, {"chat": chat_id})
    if not rows:
        return None
    roles = {row.role: row.person_id for row in rows if row.role}
    return StoredChat(rows[0].state, rows[0].consented, rows[0].reachable, roles)


async def update_chat(store: Store, chat_id: str, **values: bytes | bool) -> None:
    change = {"chat": chat_id, **values}
    await store.transact(lambda c: c.execute(_SAVE_STATE, change).close(), durable=False)


async def _unlink(
    store: Store, connection: AsyncConnection, role: str, person_id: str, at: float
) -> None:
    """A chat is kept only while it is linked, so its last link takes its state along."""
    ended = _of(links, role, person_id)
    if chat_id := await connection.scalar(select(links.c.chat_id).where(ended).with_for_update()):
        await connection.execute(delete(links).where(ended))
        unused = ~exists().where(links.c.chat_id == chat_id)
        await connection.execute(delete(chats).where(chats.c.id == chat_id, unused))
    mark = store.insert(tables.revocations).values(role=role, person_id=person_id, at=at)
    await connection.execute(
        mark.on_conflict_do_update(
            index_elements=["role", "person_id"],
            set_={"at": at},
            where=tables.revocations.c.at < at,
        )
    )


async def _open_chat(store: Store, connection: AsyncConnection, chat_id: str, to: ChatKey) -> None:
    consented = await connection.scalar(select(chats.c.consented).where(chats.c.id == chat_id))
    row = store.insert(chats).values(**vars(to), consented=bool(consented), reachable=True)
    await connection.execute(row.on_conflict_do_nothing())
    if to.id != chat_id:
        await connection.execute(
            update(links).where(links.c.chat_id == chat_id).values(chat_id=to.id)
        )
        await connection.execute(delete(chats).where(chats.c.id == chat_id))


async def _recent_guesses(connection: AsyncConnection, guesser: str, now: float) -> int:
    expired = wrong_guesses.c.at < now - GUESS_WINDOW_SECONDS
    await connection.execute(delete(wrong_guesses).where(expired))
    count = select(func.count()).where(wrong_guesses.c.guesser == guesser)
    return await connection.scalar(count) or 0


def _of(table: Table, role: str, person_id: str) -> ColumnElement[bool]:
    return (table.c.role == role) & (table.c.person_id == person_id)


def _plain(code: str) -> str:
    return re.sub(r"[\s-]", "", code).lower()


def _hash(code: str) -> str:
    return hashlib.sha256(_plain(code).encode(errors="replace")).hexdigest()
