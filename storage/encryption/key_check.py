"""What the store holds encrypted, and whether a key opens it."""

from pathlib import Path

from sqlalchemy import delete, select

from storage.database import Store
from storage.encryption.cipher import Cipher
from storage.errors import Refusal
from storage.tables.base import care_of, declaring

SEALED = [table.c[name] for table in declaring("encrypted") for name in care_of(table)["encrypted"]]


async def key_fits(store: Store, key_file: Path) -> bool:
    """Any key, or none, fits a store in which nothing is encrypted yet."""
    async with store.read() as connection:
        queries = (select(column).where(column.is_not(None)).limit(1) for column in SEALED)
        samples = [await connection.scalar(query) for query in queries]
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
        for table in declaring("encrypted"):
            await connection.execute(delete(table))
