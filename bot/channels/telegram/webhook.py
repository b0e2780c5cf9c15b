"""Webhook mode: Telegram posts each update, and gets its 200 only after it is stored."""

import asyncio
import hmac
import logging
import re
from urllib.parse import urlsplit

from aiohttp import web
from telegram import Bot, Update

from bot.channels.telegram.contact import Contact
from bot.channels.telegram.events import WANTED_UPDATES
from bot.channels.telegram.polling import Receive
from storage.errors import Refusal

log = logging.getLogger(__name__)

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
CHECK_SECONDS = 60.0


class Webhook:
    def __init__(self, bot: Bot, contact: Contact, url: str, secret: str, receive: Receive) -> None:
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,256}", secret):
            raise Refusal(
                "COURSEWISE_WEBHOOK_SECRET must be 1 to 256 letters, digits, _ or -. "
                "Change it, or unset it to have one made."
            )
        self.path = urlsplit(url).path or "/"
        self._bot = bot
        self._contact = contact
        self._url = url
        self._secret = secret
        self._receive = receive

    async def run(self) -> None:
        """Registers the webhook, and again if a poller with the same token removes it."""
        await self._contact.insist(self._register)
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            if (await self._contact.insist(self._bot.get_webhook_info)).url != self._url:
                log.error("Another program with this bot token changed the webhook. Stop it.")
                await self._contact.insist(self._register)

    async def handle(self, request: web.Request) -> web.Response:
        offered = request.headers.get(SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(offered, self._secret.encode()):
            return web.Response(status=403)
        try:
            update = Update.de_json(await request.json(), self._bot)
        except (ValueError, TypeError, KeyError, AttributeError):
            return web.Response(status=400)
        if type(update.update_id) is not int or abs(update.update_id) >= 2**63:
            return web.Response(status=400)
        return web.Response(status=200 if await self._receive([update]) else 503)

    async def _register(self) -> None:
        await self._bot.set_webhook(
            self._url, allowed_updates=WANTED_UPDATES, secret_token=self._secret
        )
