"""The message catalogues. English is the source text; the others are gettext files."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import NullTranslations
from io import BytesIO
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations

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
    return message and _catalogue(_language.get()).gettext(message).format(**values)


def ngettext(one: str, many: str, n: int, **values: object) -> str:
    return _catalogue(_language.get()).ngettext(one, many, n).format(n=n, **values)


def N_(message: str) -> str:
    """Marks a message in a table, which `_` translates when it is used."""
    return message


@cache
def _catalogue(language: str) -> NullTranslations:
    if language == "en":
        return NullTranslations()
    with (LOCALES / f"{language}.po").open("rb") as file:
        write_mo(compiled := BytesIO(), read_po(file))
    return Translations(BytesIO(compiled.getvalue()))
