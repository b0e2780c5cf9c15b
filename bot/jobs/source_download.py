"""Fetching an export from an HTTPS address."""

import asyncio
import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

import aiohttp
from yarl import URL

from bot.config import Secrets, Settings
from bot.jobs.source_settings import is_protected
from storage.errors import Refusal
from storage.exports.files import check_size

MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Download:
    file: Path | None  # None if the server says that it has not changed
    mark: str
    changed: bool


async def download(address: str, folder: Path, settings: Settings, mark: str = "") -> Download:
    """With the `mark` of an earlier download, asks only for something newer."""
    url, known = URL(address), json.loads(mark or "{}")
    name = f"{url.origin()}{url.path}"  # the query may hold a secret
    conditions = {ask: known[header] for header, ask in CONDITIONS.items() if header in known}
    timeout = aiohttp.ClientTimeout(total=None, sock_connect=30)
    try:
        async with (
            asyncio.timeout(settings.sources.timeout_seconds),
            aiohttp.ClientSession(timeout=timeout) as session,
            await _follow(session, url, conditions, name) as response,
        ):
            if response.status == 304 and conditions:
                return Download(None, mark, changed=False)
            if response.status != 200:
                is_denied = response.status in (401, 403)
                what = "COURSEWISE_SOURCE_TOKEN" if is_denied else "the address under [sources]"
                raise Refusal(f"{name} answered with status {response.status}. Check {what}.")
            file = folder / (re.sub(r"[^\w.-]", "_", url.name).strip(".")[:100] or "export")
            digest = await _save(response, file, name, settings)
    except TimeoutError:
        raise Refusal(
            f"{name} did not answer in full within {settings.sources.timeout_seconds:g} seconds. "
            "Check the server, or raise `timeout_seconds` under [sources]."
        ) from None
    except (aiohttp.ClientError, ValueError) as error:
        raise Refusal(
            f"{name} could not be fetched ({type(error).__name__}). "
            "Check the address under [sources], the server and its certificate."
        ) from None
    validators = {h: response.headers[h] for h in CONDITIONS if h in response.headers}
    return Download(
        file, json.dumps(validators | {"digest": digest}), digest != known.get("digest")
    )


async def _follow(
    session: aiohttp.ClientSession, url: URL, conditions: dict[str, str], name: str
) -> aiohttp.ClientResponse:
    """The token goes only to the configured scheme, host and port."""
    token, home = Secrets().source_token, url.origin()
    for _ in range(MAX_REDIRECTS + 1):
        headers = dict(conditions)
        if token and url.origin() == home:
            headers["Authorization"] = f"Bearer {token.get_secret_value().strip()}"
        response = await session.get(url, headers=headers, allow_redirects=False)
        if response.status not in REDIRECTS or "Location" not in response.headers:
            return response
        response.close()
        url = url.join(URL(response.headers["Location"]))
        if not is_protected(str(url)) or (home.scheme, url.scheme) == ("https", "http"):
            raise Refusal(f"{name} redirects to an address without https. Check the server.")
    raise Refusal(f"{name} redirects more than {MAX_REDIRECTS} times. Check the server.")


async def _save(response: aiohttp.ClientResponse, file: Path, name: str, settings: Settings) -> str:
    check_size(name, response.content_length or 0, settings.exports)
    digest = hashlib.sha256()
    with file.open("wb") as saved:
        async for chunk in response.content.iter_chunked(1 << 20):
            check_size(name, saved.tell() + len(chunk), settings.exports)
            digest.update(chunk)
            saved.write(chunk)
    return digest.hexdigest()
