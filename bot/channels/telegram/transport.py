"""python-telegram-bot's client, carried by aiohttp."""

import os
from collections.abc import Sequence
from typing import Any
from urllib.request import getproxies

import aiohttp
from telegram import Bot
from telegram.error import NetworkError, TelegramError
from telegram.request import BaseRequest, RequestData

CONNECT_SECONDS = 5
ANSWER_SECONDS = 15


class Transport(BaseRequest):
    """The library's default pool slows down with every open connection; aiohttp's does not."""

    _session: aiohttp.ClientSession

    @property
    def read_timeout(self) -> float:
        return ANSWER_SECONDS

    async def initialize(self) -> None:
        connector = aiohttp.TCPConnector(limit=0)  # the dispatcher bounds what is in flight
        # Looking for a proxy costs a thread per request, so only where one is set.
        self._session = aiohttp.ClientSession(connector=connector, trust_env=bool(getproxies()))

    async def shutdown(self) -> None:
        await self._session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        write_timeout: Any = None,
        connect_timeout: Any = None,
        pool_timeout: Any = None,
    ) -> tuple[int, bytes]:
        seconds = read_timeout if isinstance(read_timeout, int | float) else ANSWER_SECONDS
        fields = request_data.json_parameters if request_data else {}
        form = aiohttp.FormData(fields, quote_fields=False)  # file names go as UTF-8
        for field, file in request_data.multipart_data.items() if request_data else ():
            form.add_field(field, file[1], filename=file[0], content_type=file[2])
        timeout = aiohttp.ClientTimeout(
            total=4 * seconds, sock_connect=CONNECT_SECONDS, sock_read=seconds
        )
        try:
            async with self._session.request(method, url, data=form, timeout=timeout) as response:
                return response.status, await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            # The error's own text may quote the address, and so the token.
            raise NetworkError(type(error).__name__) from None


class Client(Bot):
    async def raw_updates(self, offset: int | None, seconds: int, kinds: Sequence[str]) -> Any:
        """`get_updates` fails for the whole batch if it cannot parse one update."""
        fields = {"offset": offset, "timeout": seconds, "allowed_updates": kinds}
        return await self._post("getUpdates", fields, read_timeout=ANSWER_SECONDS + seconds)


def client(token: str, api_url: str, transport: Transport) -> Client:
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
    """Telegram's description, without a proxy's page that may quote the request."""
    return error.message.partition(". Parsing")[0]
