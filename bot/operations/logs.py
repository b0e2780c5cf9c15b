"""Logs that say what broke and where, without grades, names, codes or tokens."""

import logging
import traceback
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from storage.faults import code_of, outage

REPEAT_SECONDS = 60


class DiscreetFormatter(logging.Formatter):
    """An exception's text may quote anything that was in hand, so only its type is kept."""

    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._secrets = [form for secret in secrets for form in (secret, quote(secret)) if form]

    def format(self, record: logging.LogRecord) -> str:
        record = logging.makeLogRecord({**vars(record), "exc_text": None})
        if not record.name.startswith("bot."):
            # Libraries log requests and reprs: keep their fixed words, and drop what they fill in.
            words = str(record.msg).partition("\n")[0]
            record.msg, record.args = f"{record.name}: {words}", None
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text

    def formatException(self, info: Any) -> str:
        chain: list[BaseException] = []
        error = info[1]
        while error is not None and error not in chain:
            chain.append(error)
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        return "\nwhich led to\n".join(
            "".join(traceback.format_tb(error.__traceback__)) + _name(error)
            for error in reversed(chain)
        )


class OutageFilter(logging.Filter):
    """An outage fails everything alike, so it gets one line a minute and no traceback."""

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[1] if record.exc_info else None
        is_ours = record.name.startswith(("bot.", "sqlalchemy."))
        if not (is_ours and error and (cause := outage(error))):
            return True
        if record.created < self._quiet_until.get(cause, 0):
            return False
        self._quiet_until[cause] = record.created + REPEAT_SECONDS
        record.msg, record.args, record.exc_info = f"{_name(error)}: {cause}", None, None
        return True


def _name(error: BaseException) -> str:
    """With the database's or the system's code, which tells a full disk from a lost server."""
    code = code_of(error) or getattr(error, "errno", None)
    return f"{type(error).__name__} ({code})" if code else type(error).__name__


def set_up_logs(level: str, secrets: Iterable[str]) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(DiscreetFormatter(secrets))
    handler.addFilter(OutageFilter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(level.upper())
