from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import bot
from bot.conversation.text.translation import LANGUAGES, LOCALES, _, language_of, ngettext, speaking

TRANSLATED = [language for language in LANGUAGES if language != "en"]


def source_messages():
    found = (entry[2] for entry in extract_from_dir(Path(bot.__file__).parent))
    return {message if isinstance(message, str) else message[0] for message in found}


def catalogue(language):
    with (LOCALES / f"{language}.po").open("rb") as file:
        entries = [message for message in read_po(file) if message.id]
    return {
        (m.id[0] if m.pluralizable else m.id): (m.string[0] if m.pluralizable else m.string)
        for m in entries
    }


def placeholders(text):
    return {name for _text, name, _format, _conversion in Formatter().parse(text) if name}


@pytest.mark.parametrize("language", TRANSLATED)
def test_every_message_is_translated_and_no_other(language):
    translated = {source for source, text in catalogue(language).items() if text}
    assert translated == source_messages()


@pytest.mark.parametrize("language", TRANSLATED)
def test_translations_keep_their_placeholders(language):
    pairs = catalogue(language).items()
    assert [source for source, text in pairs if placeholders(source) != placeholders(text)] == []


def test_each_script_has_its_own_academic_terms():
    simplified, traditional = (" ".join(catalogue(language).values()) for language in TRANSLATED)
    assert "挂科" in simplified and "被當" not in simplified
    assert "被當" in traditional and "系排" in traditional and "掛科" not in traditional


def test_a_value_is_never_read_as_a_template():
    with speaking("zh-Hans"):
        assert _("Not {course}", course="{x} {0}") == "不要{x} {0}"
        assert _("") == ""  # and not the catalogue's header
    assert ngettext("{n} alert", "{n} alerts", 2) == "2 alerts"


@pytest.mark.parametrize(
    ("tag", "language"),
    [("zh-hans", "zh-Hans"), ("zh", "zh-Hans"), ("zh-Hant-TW", "zh-Hant"), ("zh_HK", "zh-Hant"),
     ("zh-Hans-HK", "zh-Hans"), ("de", "en")],
)  # fmt: skip
def test_a_clients_tag_picks_the_language(tag, language):
    assert language_of(tag) == language
