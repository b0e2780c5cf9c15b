"""Wrote first_format.sql: `python -m tests.storage.first_format`.

Once a format is released its dump must never be written again. A new format gets a new one.
"""

import asyncio
import base64
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.support.serving import configure, write_grades
from bot.access import Gate
from bot.conversation.service import Conversation
from bot.messages import Incoming
from bot.sync.pipeline import sync
from storage.accounts import linking
from storage.alerts import follow_up
from storage.database import open_store
from storage.encryption.cipher import Cipher

DUMP = Path(__file__).with_suffix(".sql")
KEY = base64.urlsafe_b64encode(b"opens only this synthetic store.")
TEACHERS_CHAT = "1001"
NOTE = "Met after class"


async def ask(store, settings, text):
    conversation = Conversation(Gate(store, Cipher(KEY), settings))
    return await conversation.respond(Incoming("telegram", TEACHERS_CHAT, text))


async def build(folder):
    settings = configure(folder, university={"synthetic": True})
    await sync(settings, [write_grades(folder)])
    async with open_store(settings.store_url) as store:
        codes = await linking.issue_codes(store, "teacher", ["T1"], 1)
        alert = (await follow_up.open_alerts(store))[0]
        for text in (f"/start {codes['T1']}", "/consent", f"/alerts {alert.id} note {NOTE}"):
            await ask(store, settings, text)
    with closing(sqlite3.connect(store.file)) as connection:
        return "\n".join(connection.iterdump()) + "\n"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        DUMP.write_text(asyncio.run(build(Path(scratch))), encoding="utf-8")
