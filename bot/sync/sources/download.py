"""Fetching an export from an HTTPS address."""

import asyncio
import hashlib
import json
import re
import string
import zlib
from dataclasses import dataclass
from gzip import BadGzipFile
from pathlib import Path
from urllib.parse import quote, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from bot.settings.config import Secrets, Settings
from bot.settings.sources import is_protected
from storage.errors import Refusal
from storage.importing.formats.files import check_size, gunzip

MAX_REDIRECTS = 5
REDIRECTS = (301, 302, 303, 307, 308)
END_MARKERS = ("Content-Length", "Transfer-Encoding")
CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


@dataclass(frozen=True)
class Download:
    file: Path | None  # None if the server says that it has not changed
    mark: str
    changed: bool
    is_whole: bool = True  # False if only the closing of the connection marked its end


async def download(address: str, folder: Path, settings: Settings, mark: str = "") -> Download:
    """With the `mark` of an earlier download, asks only for something newer."""
    got = await _fetch(address, folder, settings, mark)
    if got.file and got.changed and not got.is_whole:
        size = got.file.stat().st_size
        got = await _fetch(address, folder, settings, "")
        if not got.file or got.file.stat().st_size != size:
            raise Refusal(
                f"{name_of(address)} does not state its length, and gave two different ones, so "
                "it may be cut short. Have the server send Content-Length."
            )
    return got


def name_of(address: str) -> str:
    """Without the query, which may hold a secret."""
    url = URL(address)
    return f"{url.origin()}{url.path}"


async def _fetch(address: str, folder: Path, settings: Settings, mark: str) -> Download:
    url, name, known = _as_written(address), name_of(address), json.loads(mark or "{}")
    conditions = {ask: known[header] for header, ask in CONDITIONS.items() if header in known}
    timeout = aiohttp.ClientTimeout(total=None, sock_connect=30)
    try:
        async with (
            asyncio.timeout(settings.sources.timeout_seconds),
            aiohttp.ClientSession(timeout=timeout, auto_decompress=False) as session,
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
    except (aiohttp.ClientPayloadError, EOFError, BadGzipFile, zlib.error):
        raise Refusal(f"{name} was cut short or damaged on the way. Check the server.") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise Refusal(
            f"{name} could not be fetched ({type(error).__name__}). "
            f"Check {'HTTPS_PROXY, ' if _proxy_for(url) else ''}the address under [sources], "
            "the server and its certificate."
        ) from None
    validators = {h: response.headers[h] for h in CONDITIONS if h in response.headers}
    is_whole = any(h in response.headers for h in END_MARKERS) or _is_packed(response)
    mark = json.dumps(validators | {"digest": digest})
    return Download(file, mark, digest != known.get("digest"), is_whole)


def _as_written(address: str) -> URL:
    """A signature covers the path and query byte for byte, so only what cannot be sent changes."""
    parts = urlsplit(address)
    rest = quote(parts.path + (f"?{parts.query}" if parts.query else ""), safe=string.punctuation)
    return URL(f"{URL(address).origin()}{rest}", encoded=True)


def _proxy_for(url: URL) -> str | None:
    """Not aiohttp's `trust_env`, which would also send the passwords of .netrc."""
    proxy = getproxies().get("https")
    if not proxy or url.scheme != "https" or proxy_bypass(f"{url.host}:{url.port}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


async def _follow(
    session: aiohttp.ClientSession, url: URL, conditions: dict[str, str], name: str
) -> aiohttp.ClientResponse:
    """The token goes only to the configured scheme, host and port."""
    token, home = Secrets().source_token, url.origin()
    for _ in range(MAX_REDIRECTS + 1):
        headers = conditions | {"Accept-Encoding": "gzip"}
        if token and url.origin() == home:
            headers["Authorization"] = f"Bearer {token.get_secret_value().strip()}"
        response = await session.get(
            url, headers=headers, allow_redirects=False, proxy=_proxy_for(url)
        )
        if response.status not in REDIRECTS or "Location" not in response.headers:
            return response
        response.close()
        url = _as_written(urljoin(str(url), response.headers["Location"]))
        if not is_protected(str(url)) or (home.scheme, url.scheme) == ("https", "http"):
            raise Refusal(f"{name} redirects to an address without https. Check the server.")
    raise Refusal(f"{name} redirects more than {MAX_REDIRECTS} times. Check the server.")


async def _save(response: aiohttp.ClientResponse, file: Path, name: str, settings: Settings) -> str:
    check_size(name, response.content_length or 0, settings.exports)
    with file.open("wb") as saved:
        async for chunk in response.content.iter_chunked(1 << 20):
            check_size(name, saved.tell() + len(chunk), settings.exports)
            saved.write(chunk)
    if _is_packed(response):
        # aiohttp would unpack it without checking that its end came.
        file.write_bytes(gunzip(name, file.read_bytes(), settings.exports))
    with file.open("rb") as whole:
        return hashlib.file_digest(whole, "sha256").hexdigest()


def _is_packed(response: aiohttp.ClientResponse) -> bool:
    return "gzip" in response.headers.get("Content-Encoding", "").lower()
