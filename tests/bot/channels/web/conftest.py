from contextlib import AsyncExitStack

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from bot.channels.channel import Persona
from bot.channels.web.routes import add_web_chat
from tests.support.campus import WEAK
from tests.support.web_client import web_client

PEOPLE = {"student": WEAK, "teacher": "T1", "advisor": "A1"}


class Site:
    """As many servers on the campus's store, and visitors to them, as a test asks for."""

    def __init__(self, stack, campus):
        self._stack, self._campus = stack, campus

    async def serve(self, toml="", *, demo=False):
        self._campus.configure(toml)
        personas = [Persona(role, id_, id_) for role, id_ in PEOPLE.items()] if demo else []
        app = web.Application()
        add_web_chat(app, self._campus.conversation, self._campus.settings, personas)
        server = await self._stack.enter_async_context(TestServer(app))
        return str(server.make_url("")).rstrip("/")

    async def visit(self, url, role=None):
        visitor = await self._stack.enter_async_context(web_client(url))
        if role:
            await visitor.log_in(await self.code(role))
        return visitor

    async def code(self, role):
        return await self._campus.code(f"{role}:{PEOPLE[role]}")


@pytest.fixture
async def site(campus):
    async with AsyncExitStack() as stack:
        yield Site(stack, campus)


@pytest.fixture
async def url(site):
    return await site.serve()
