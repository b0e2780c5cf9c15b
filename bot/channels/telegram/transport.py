"""python-telegram-bot's client and its connections."""

import os
from collections.abc import Sequence
from typing import Any

from telegram import Bot
from telegram.error import TelegramError
from telegram.request import HTTPXRequest

CONNECT_SECONDS = 5
ANSWER_SECONDS = 15
MOST_CONNECTIONS = 512  # more than the dispatcher has in flight, so that a poll finds one free


def connections() -> HTTPXRequest:
    return HTTPXRequest(
        connection_pool_size=MOST_CONNECTIONS,
        connect_timeout=CONNECT_SECONDS,
        read_timeout=ANSWER_SECONDS,
        write_timeout=ANSWER_SECONDS,
        pool_timeout=ANSWER_SECONDS,
    )


class Client(Bot):
    async def raw_updates(self, offset: int | None, seconds: int, kinds: Sequence[str]) -> Any:
        """`get_updates` fails for the whole batch if it cannot parse one update."""
        fields = {"offset": offset, "timeout": seconds, "allowed_updates": kinds}
        return await self._post("getUpdates", fields, read_timeout=ANSWER_SECONDS + seconds)

    async def file_path(self, file_id: str) -> str:
        """`get_file` decides by looking at the disk whether it names a file there."""
        found: Any = await self._post("getFile", {"file_id": file_id})
        return str(found.get("file_path", ""))


def client(token: str, api_url: str, transport: HTTPXRequest) -> Client:
    os.environ["PTB_TIMEDELTA"] = "1"  # or the library warns at every flood error
    root = api_url.rstrip("/")
    return Client(
        token,
        base_url=f"{root}/bot",
        base_file_url=f"{root}/file/bot",
        request=transport,
        get_updates_request=transport,
    )


def cause(error: TelegramError) -> str:
    """Telegram's description, less a proxy's page or httpx's details, which may quote the token."""
    return error.message.partition(":" if error.message.startswith("httpx.") else ". Parsing")[0]
