"""What the store holds encrypted, and whether a key opens it."""

from pathlib import Path

from sqlalchemy import delete, select

from storage.database import Store
from storage.encryption.cipher import Cipher
from storage.errors import Refusal
from storage.tables.accounts import chats
from storage.tables.alerts import alert_notes
from storage.tables.inbox import inbox, long_buttons

SEALED = (chats.c.address, alert_notes.c.text, inbox.c.body, long_buttons.c.body)


async def key_fits(store: Store, key_file: Path) -> bool:
    """Any key, or none, fits a store in which nothing is encrypted yet."""
    async with store.read() as connection:
        samples = [await connection.scalar(select(column).limit(1)) for column in SEALED]
    if not any(samples) or not key_file.exists():
        return not any(samples)
    try:
        for sample in filter(None, samples):
            Cipher.from_file(key_file).decrypt(sample)
    except Refusal:
        return False
    return True


async def cipher_for(store: Store, key_file: Path) -> Cipher:
    """With another key every linked chat would silently look like a stranger's."""
    if not await key_fits(store, key_file):
        raise Refusal(wrong_key(key_file))
    return Cipher.from_file(key_file)


def wrong_key(key_file: Path) -> str:
    return (
        f"The store's links and notes were encrypted with a key that is not at {key_file}. "
        "Put that key there or, if it is lost, run `coursewise lost-key`."
    )


async def drop_sealed(store: Store) -> None:
    async with store.write() as connection:
        for column in SEALED:
            await connection.execute(delete(column.table))
