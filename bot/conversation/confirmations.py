"""What cannot be taken back is done by a button only straight after it was offered."""

import time
from dataclasses import replace

from bot.accounts.chat import Chat
from bot.conversation.request import Request
from bot.conversation.text.formatting import button
from bot.messages import Button

OFFER_SECONDS = 5 * 60


async def offer(chat: Chat, label: str, request: Request) -> Button:
    """Each offer has its own number, so a double tap on an old one does not take the new one."""
    number, until = chat.state.offers + 1, time.time() + OFFER_SECONDS
    sure = request.with_(sure=number)
    await chat.remember(replace(chat.state, offered=str(sure), offered_until=until, offers=number))
    return button(label, sure)


def is_confirmed(request: Request) -> bool:
    return bool(request.option("sure"))


def as_pressed(chat: Chat, request: Request, asks_first: str) -> Request:
    """Any other button asks again, however long it has stood in the chat."""
    if str(request) == chat.state.offered and time.time() < chat.state.offered_until:
        return request
    return Request(request.command, asks_first) if asks_first else request.with_(sure=None)
