"""A button carries 64 bytes. Longer messages stay in the store, and the button names them."""

from collections.abc import Sequence

from cachetools import TTLCache
from telegram import InlineKeyboardButton, InlineKeyboardMarkup

from bot.channels.telegram.layout import rows_of
from bot.messages import Button, is_private
from storage.database import Store
from storage.encryption.cipher import Cipher
from storage.messaging import inbox

DATA_BYTES = 64
TOKEN_MARK = "~"
STALE = "/stale"
MOST_PRIVATE, PRIVATE_SECONDS = 10_000, 3600


def chat_key(cipher: Cipher, chat: int) -> str:
    return cipher.fingerprint(f"inbox {chat}")[:32]


class Buttons:
    def __init__(self, store: Store, cipher: Cipher) -> None:
        self._store = store
        self._cipher = cipher
        self._private: TTLCache[tuple[int, str], str] = TTLCache(MOST_PRIVATE, PRIVATE_SECONDS)

    async def keyboard(self, chat: int, buttons: Sequence[Button]) -> InlineKeyboardMarkup | None:
        if not buttons:
            return None
        data = {button.send: self._data(chat, button.send) for button in buttons}
        tokens = {token: send for send, token in data.items() if token != send}
        self._private.update({(chat, t): send for t, send in tokens.items() if is_private(send)})
        if long := {t: self._cipher.encrypt(s) for t, s in tokens.items() if not is_private(s)}:
            await inbox.keep_buttons(self._store, chat_key(self._cipher, chat), long)
        return InlineKeyboardMarkup(
            [
                [InlineKeyboardButton(b.label, callback_data=data[b.send]) for b in row]
                for row in rows_of(buttons)
            ]
        )

    async def message_of(self, chat: int, data: str) -> str:
        """What a press says. A token works only in the chat that it was made for."""
        if not data.startswith(TOKEN_MARK):
            return data or STALE
        if not data[1:].isalnum():
            return STALE
        body = await inbox.button(self._store, chat_key(self._cipher, chat), data)
        return self._cipher.decrypt(body) if body else self._private.get((chat, data), STALE)

    async def forget(self, chat: int) -> None:
        await inbox.forget_buttons(self._store, chat_key(self._cipher, chat))

    def _data(self, chat: int, send: str) -> str:
        if 0 < len(send.encode()) <= DATA_BYTES and not send.startswith(TOKEN_MARK):
            return send
        return TOKEN_MARK + self._cipher.fingerprint(f"button {chat} {send}")[:32]
