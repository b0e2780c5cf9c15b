"""Which language a chat is answered in."""

from dataclasses import replace

from bot.accounts.chat import ChatState
from bot.conversation.text.translation import language_of
from bot.conversation.understanding.titles import JOINERS
from bot.words import CHINESE_GRAMMAR, is_only_simplified, split

DEVICE = "auto"  # as a chosen language
NAMES = {
    "en": ("en", "english", "英文", "英语", "英語"),
    "zh-Hans": ("中文", "简体", "简体中文", "簡體", "簡體中文", "chinese", "simplified", "cn"),
    "zh-Hant": ("繁體", "繁體中文", "繁体", "繁体中文", "正體中文", "traditional", "tw"),
}


def language_named(wish: str) -> str | None:
    named = next((tag for tag, names in NAMES.items() if wish in names), None)
    return named or (language_of(wish) if wish.startswith(("zh", "en-")) else None)


def spoken(state: ChatState, default: str) -> str:
    """Many who write in Chinese keep their phone in English, and are answered as they write."""
    client = state.client_language
    if state.chosen_language == DEVICE:
        return client or state.written_language or default
    chinese_client = client if client != "en" else None
    return state.chosen_language or chinese_client or state.written_language or client or default


def noticing(state: ChatState, client: str | None, text: str) -> ChatState:
    """The state, with what a message shows of its writer's language."""
    return replace(
        state,
        client_language=language_of(client) if client else state.client_language,
        written_language=_written(text, state.written_language),
    )


def _written(text: str, before: str | None) -> str | None:
    if text.lstrip().startswith("/"):
        return before
    words = split(text[:200])
    han = [word for word in words if word.han]
    latin = [word for word in words if not word.han and word.text.isalpha()]
    # A title in the other language says nothing, wherever it stands: the grammar around it does.
    is_chinese = any(word.text in CHINESE_GRAMMAR for word in han) or (han and words[0].han)
    is_english = len(latin) > 1 and any(w.typed.islower() and w.text not in JOINERS for w in latin)
    if is_english and not is_chinese:
        return None
    if any(word.typed != word.text for word in han):
        return "zh-Hant"
    if any(map(is_only_simplified, (word.typed for word in han))):
        return "zh-Hans"
    return before or ("zh-Hans" if han else None)
