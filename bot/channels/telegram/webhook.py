"""Webhook mode: Telegram posts each update, and gets its 200 only after it is stored."""

import asyncio
import hmac
import logging
import re
import time
from urllib.parse import urlsplit

from aiohttp import web
from telegram import Bot, WebhookInfo

from bot.channels.telegram.contact import Contact
from bot.channels.telegram.events import WANTED_UPDATES
from bot.channels.telegram.polling import Receive
from bot.channels.telegram.updates import readable, update_id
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
        self.fault: str | None = None  # why Telegram cannot deliver to us
        self._delivered_at = 0.0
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
            info = await self._contact.insist(self._bot.get_webhook_info)
            self._note_fault(info)
            if info.url != self._url:
                log.error("Another program with this bot token changed the webhook. Stop it.")
                await self._contact.insist(self._register)

    async def handle(self, request: web.Request) -> web.Response:
        offered = request.headers.get(SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(offered, self._secret.encode()):
            return web.Response(status=403)
        try:
            raw = await request.json()
        except ValueError:
            return web.Response(status=400)
        if update_id(raw) is None:
            return web.Response(status=400)
        # An unreadable update gets its 200 too, or Telegram would offer it again and again.
        if not await self._receive(readable([raw], self._bot)):
            return web.Response(status=503)
        self.fault, self._delivered_at = None, time.time()
        return web.Response()

    def _note_fault(self, info: WebhookInfo) -> None:
        """Telegram goes on reporting its last error long after the cause has passed."""
        failed_at = info.last_error_date.timestamp() if info.last_error_date else 0
        lasts = info.pending_update_count or time.time() - failed_at < CHECK_SECONDS
        self.fault = None
        if lasts and failed_at > self._delivered_at:
            self.fault = (
                f"Telegram cannot deliver to the webhook: {info.last_error_message}. "
                "Check telegram.webhook_url, its certificate and the proxy."
            )
            log.error("%s", self.fault)

    async def _register(self) -> None:
        await self._bot.set_webhook(
            self._url, allowed_updates=WANTED_UPDATES, secret_token=self._secret
        )
