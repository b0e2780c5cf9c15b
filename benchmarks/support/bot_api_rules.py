"""The limits that Telegram puts on a message, and its words for each error."""

import html
import json
import re

TAGS = {"b", "strong", "i", "em", "u", "ins", "s", "strike", "del", "a", "code", "pre"}
TAGS |= {"blockquote", "tg-spoiler", "tg-emoji", "tg-time"}
ENTITY = re.compile(r"&(?:lt|gt|amp|quot|#\d+|#x[0-9a-fA-F]+);")


class ApiError(Exception):
    def __init__(self, code, description, retry_after=None):
        self.code = code
        self.body = {"ok": False, "error_code": code, "description": description}
        if retry_after:
            self.body["parameters"] = {"retry_after": retry_after}


def bad_request(description):
    return ApiError(400, f"Bad Request: {description}")


def too_many_requests(seconds):
    return ApiError(429, f"Too Many Requests: retry after {seconds}", seconds)


def shown_text(fields, name):
    """The `text` or `caption` as a reader sees it."""
    raw = fields.get(name, "")
    if len(raw.encode()) > 32768:
        raise bad_request("text is too long")
    text = _parse_html(raw) if fields.get("parse_mode") == "HTML" else raw
    if name == "text" and not text.strip():
        raise bad_request("message text is empty")
    if name == "text" and len(text) > 4096:
        raise bad_request("message is too long")
    if name == "caption" and len(text) > 1024:
        raise bad_request("message caption is too long")
    return text


def _parse_html(raw):
    def fault(what, at):
        offset = len(raw[:at].encode())
        return bad_request(f"can't parse entities: {what} at byte offset {offset}")

    opened = []
    for tag in re.finditer(r"<(/?)([^\s>]*)[^>]*(>?)", raw):
        closing, name, ended = tag.groups()
        if not ended:
            raise fault("Unclosed end tag" if closing else "Unclosed start tag", tag.start())
        if not closing and name not in TAGS:
            raise fault(f'Unsupported start tag "{name}"', tag.start())
        if not closing:
            opened.append(name)
        elif not opened:
            raise fault("Unexpected end tag", tag.start())
        elif opened.pop() != name:
            raise fault("Unmatched end tag", tag.start())
    if opened:
        raise bad_request(
            f"can't parse entities: Can't find end tag corresponding to start tag \"{opened[-1]}\""
        )
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), re.sub(r"<[^>]*>", "", raw))


def keyboard(fields):
    """Rows of (label, data)."""
    rows = json.loads(fields.get("reply_markup", "{}")).get("inline_keyboard", [])
    buttons = [button for row in rows for button in row]
    if len(buttons) > 100 or any(len(row) > 8 for row in rows):
        raise bad_request("reply markup is too long")
    if not all(1 <= len(button.get("callback_data", "").encode()) <= 64 for button in buttons):
        raise bad_request("BUTTON_DATA_INVALID")
    return [[(button["text"], button["callback_data"]) for button in row] for row in rows]


def check_photo(content):
    if not content.startswith(b"\x89PNG"):
        raise bad_request("IMAGE_PROCESS_FAILED")
    sides = sorted(int.from_bytes(content[at : at + 4]) for at in (16, 20))
    if len(content) > 10 * 2**20 or sum(sides) > 10_000 or sides[1] > 20 * sides[0]:
        raise bad_request("PHOTO_INVALID_DIMENSIONS")


def menu(fields):
    commands = [(each["command"], each["description"]) for each in json.loads(fields["commands"])]
    if not re.fullmatch("([a-z]{2})?", fields.get("language_code", "")):
        raise bad_request("invalid language code specified")
    if len(commands) > 100 or not all(re.fullmatch("[a-z0-9_]{1,32}", c) for c, _ in commands):
        raise bad_request("BOT_COMMAND_INVALID")
    if not all(1 <= len(description) <= 256 for _, description in commands):
        raise bad_request("command description must be non-empty")
    return commands
