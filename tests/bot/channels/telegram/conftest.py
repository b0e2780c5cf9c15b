"""The real channel, library and store, in front of a conversation that follows a script."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from cryptography.fernet import Fernet

from benchmarks.support.bot_api import BotApi
from bot.channels.telegram import notices, retry
from bot.channels.telegram.channel import TelegramChannel
from bot.messages import Reply
from bot.operations.tasks import Tasks
from bot.settings.config import Settings
from storage.database import open_store
from storage.encryption.cipher import Cipher


class Script:
    """Echoes, except where `replies` has a Reply, an exception, or an Event to wait for."""

    def __init__(self):
        self.replies, self.heard, self.reachable = {}, [], {}
        self.outbox, self.sent = [], []

    async def respond(self, incoming):
        self.heard.append(incoming)
        reply = self.replies.get(incoming.text)
        if isinstance(reply, Exception):
            raise reply
        if isinstance(reply, asyncio.Event):
            await reply.wait()
        return reply if isinstance(reply, Reply) else Reply(incoming.text or incoming.kind)

    async def slow_down(self, incoming):
        return Reply("Slow down")

    async def set_reachable(self, channel, address, reachable):
        self.reachable[address] = reachable

    async def claim_notices(self, channel, *, limit):
        claimed, self.outbox[:limit] = self.outbox[:limit], []
        return claimed

    async def notice_sent(self, notice):
        self.sent.append(notice)


@dataclass
class Running:
    channel: TelegramChannel
    tasks: Tasks
    url: str


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_SECONDS", 0.01)
    monkeypatch.setattr(notices, "LOOK_SECONDS", 0.01)


@pytest.fixture
async def api():
    async with BotApi() as api:
        yield api


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def start(api, script, store_url):
    cipher = Cipher(Fernet.generate_key())

    @asynccontextmanager
    async def start(*, api=api, script=script, token=None, per_minute=0, **telegram):
        settings = Settings(
            telegram={"api_url": api.url, "flood_control": False} | telegram,
            operations={"messages_per_minute": per_minute},
        )
        async with open_store(store_url) as store:
            channel = TelegramChannel(
                settings, store, cipher, script, token=token or api.token, webhook_secret=None
            )
            app, tasks = web.Application(), Tasks()
            channel.add_routes(app)
            async with TestServer(app, host="127.0.0.1") as server, channel.running(tasks):
                yield Running(channel, tasks, str(server.make_url("/hook")))

    return start


@pytest.fixture
async def bot(store, start):
    async with start() as running:
        yield running
    assert running.tasks.failure is None
