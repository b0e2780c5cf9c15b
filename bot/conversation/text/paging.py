"""Long lists, a page at a time, each page replacing the last."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from bot.conversation.request import Request
from bot.conversation.text.formatting import button
from bot.conversation.text.translation import _
from bot.messages import Button

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    position: str | None
    buttons: tuple[Button, ...]


def page_number(request: Request) -> int:
    asked = request.option("page")
    return int(asked) if asked.isdecimal() and len(asked) < 7 else 1


def page_of(items: Sequence[T], request: Request, size: int) -> Page[T]:
    pages = max(1, math.ceil(len(items) / size))
    page = min(max(page_number(request), 1), pages)
    turns = [(_("‹ Back"), page - 1), (_("Next ›"), page + 1)]
    return Page(
        items[(page - 1) * size : page * size],
        _("Page {page} of {pages}", page=page, pages=pages) if pages > 1 else None,
        tuple(button(label, request.with_(page=to)) for label, to in turns if 1 <= to <= pages),
    )
