"""The little that we keep of an update."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Literal

from telegram import Chat, ChatMember, Update, User

from bot.channels.rate import Verdict
from bot.channels.telegram.buttons import chat_key
from storage.encryption.cipher import Cipher
from storage.messaging.inbox import Entry

WANTED_UPDATES = ("message", "edited_message", "callback_query", "my_chat_member")


@dataclass(frozen=True)
class Event:
    update_id: int
    chat: int
    kind: Literal["text", "button", "edit", "other", "blocked", "unblocked"]
    stamp: str  # tells it from an update with the same id, which Telegram may reuse
    text: str = ""
    language: str | None = None
    pressed_message: int | None = None
    pace: Verdict = "allow"
    document: tuple[str, str, int | None] | None = None  # its id, name and size

    def seal(self, cipher: Cipher) -> Entry:
        return Entry(
            key=cipher.fingerprint(f"update {self.update_id} {self.stamp}")[:32],
            update_id=self.update_id,
            chat=chat_key(cipher, self.chat),
            body=cipher.encrypt(json.dumps(asdict(self))),
        )

    @classmethod
    def unseal(cls, entry: Entry, cipher: Cipher) -> "Event":
        return cls(**json.loads(cipher.decrypt(entry.body)))


def event_of(update: Update) -> Event | None:
    """None for anything but what a person did in their own private chat."""
    chat, user = update.effective_chat, update.effective_user
    if chat is None or user is None or not _is_own(chat, user):
        return None
    number, language = update.update_id, user.language_code
    if press := update.callback_query:
        pressed = press.message.message_id if press.message else None
        return Event(number, chat.id, "button", press.id, press.data or "", language, pressed)
    if change := update.my_chat_member:
        blocked = change.new_chat_member.status == ChatMember.BANNED
        return Event(number, chat.id, "blocked" if blocked else "unblocked", str(change.date))
    message = update.message or update.edited_message
    if message is None:
        return None
    stamp = f"{message.message_id} {message.date}"
    if message.text is not None:
        text = re.sub(r"^(/\w+)@\w+", r"\1", message.text)
        return Event(number, chat.id, "text" if update.message else "edit", stamp, text, language)
    if update.message and message.effective_attachment:
        file = None if message.animation else message.document
        sent = (file.file_id, file.file_name or "", file.file_size) if file else None
        return Event(
            number, chat.id, "other", stamp, message.caption or "", language, document=sent
        )
    if message.caption:
        return Event(number, chat.id, "edit", stamp, message.caption, language)
    return None  # service messages, and the edits by which a live location moves


def _is_own(chat: Chat, user: User) -> bool:
    return chat.type == Chat.PRIVATE and chat.id == user.id and not user.is_bot
