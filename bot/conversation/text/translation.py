"""The message catalogues. English is the source text; the others are gettext files."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from babel.messages.pofile import read_po

LANGUAGES = {"en": "English", "zh-Hans": "简体中文", "zh-Hant": "繁體中文"}
LOCALES = Path(__file__).parent / "locales"

_language = ContextVar("language", default="en")


def language_of(tag: str) -> str:
    """The language that we speak to a client with this IETF tag."""
    first, *rest = tag.lower().replace("_", "-").split("-")
    if first != "zh":
        return "en"
    traditional = "hant" in rest or ("hans" not in rest and {"tw", "hk", "mo"} & set(rest))
    return "zh-Hant" if traditional else "zh-Hans"


def current_language() -> str:
    return _language.get()


@contextmanager
def speaking(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


def _(message: str, **values: object) -> str:
    """The message in the reader's language, with its {placeholders} filled."""
    return _catalogue(_language.get()).get(message, message).format(**values)


def ngettext(one: str, many: str, n: int, **values: object) -> str:
    """Chinese has one form for any number."""
    return _catalogue(_language.get()).get(one, one if n == 1 else many).format(n=n, **values)


def N_(message: str) -> str:
    """Marks a message in a table, which `_` translates when it is used."""
    return message


@cache
def _catalogue(language: str) -> dict[str, str]:
    if language == "en":
        return {}
    with (LOCALES / f"{language}.po").open("rb") as file:
        return {_first(m.id): _first(m.string) for m in read_po(file) if m.id and m.string}


def _first(forms: str | tuple[str, ...] | list[str]) -> str:
    return forms if isinstance(forms, str) else forms[0]
