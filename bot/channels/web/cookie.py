"""The login cookie. Its secret is the chat's address, so no server has to remember a session."""

import re
import secrets
import time

from aiohttp import web

from bot.channels.web.guard import is_https
from bot.settings.web import Web

DAY = 86400
SECRET = re.compile(r"([0-9]{1,12})\.[\w-]{43}")


def new_secret() -> str:
    """It carries its own date: with another date, it is the address of no chat."""
    return f"{int(time.time())}.{secrets.token_urlsafe(32)}"


def read_secret(request: web.Request, settings: Web) -> str | None:
    match = SECRET.fullmatch(request.cookies.get(_name(request, settings), ""))
    return match[0] if match and time.time() < int(match[1]) + settings.login_days * DAY else None


def write_secret(request: web.Request, response: web.Response, settings: Web, secret: str) -> None:
    """An empty secret removes the cookie."""
    response.set_cookie(
        _name(request, settings),
        secret,
        max_age=settings.login_days * DAY if secret else 0,
        httponly=True,
        samesite="Strict",
        secure=is_https(request, settings),
    )


def _name(request: web.Request, settings: Web) -> str:
    """The prefix keeps the university's other subdomains from planting the cookie."""
    return "__Host-coursewise" if is_https(request, settings) else "coursewise"
