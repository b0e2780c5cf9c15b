"""Telegram's JSON as updates, one at a time, so that an odd one cannot stop the rest."""

import logging
from typing import Any

from telegram import Bot, Update

from bot.channels.telegram.events import WANTED_UPDATES, event_of
from bot.operations.metrics import UPDATES

log = logging.getLogger(__name__)

# What says who wrote what. Telegram keeps adding other parts, which the library may not know.
ESSENTIAL = frozenset(
    {"update_id", *WANTED_UPDATES, "message_id", "date", "text", "caption", "data", "chat_instance"}
    | {"chat", "from", "id", "type", "is_bot", "first_name", "language_code"}
)


def update_id(raw: Any) -> int | None:
    number = raw.get("update_id") if isinstance(raw, dict) else None
    return number if type(number) is int and abs(number) < 2**63 else None


def readable(raws: list[Any], bot: Bot) -> list[Update]:
    """One that cannot be read whole is read for its essentials, or else passed over."""
    updates = []
    for raw in raws:
        if update := _parsed(raw, bot) or _parsed(_essentials(raw), bot):
            updates.append(update)
        else:
            UPDATES.labels("unreadable").inc()
            log.error("An update from Telegram could not be read, and was passed over.")
    return updates


def _parsed(raw: Any, bot: Bot) -> Update | None:
    if update_id(raw) is None:
        return None
    try:
        update = Update.de_json(raw, bot)
        event_of(update)
    except Exception:  # the library raises whatever its constructors happen to
        return None
    return update


def _essentials(raw: Any) -> Any:
    if not isinstance(raw, dict):
        return raw
    return {name: _essentials(part) for name, part in raw.items() if name in ESSENTIAL}
