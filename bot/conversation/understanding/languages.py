"""Which language a message asks for."""

from bot.conversation.understanding.vocabulary import concepts, respell
from bot.words import Words, pause_before, texts

NAMED = ("english", "simplified", "traditional", "chinese")
TURNING_DOWN = frozenset({"not", "stop", "unreadable", "instead"})


def language_asked(words: Words) -> str | None:
    """The last one named and not turned down. Plain "Chinese" is the script of the message."""
    wanted, refused = _wanted_and_refused(words)
    traditional = any(word.han and word.typed != word.text for word in words)
    chinese = "zh-Hant" if traditional else "zh-Hans"
    if not wanted:
        other = {"english": chinese, "simplified": "zh-Hant", "traditional": "zh-Hans"}
        return other.get(refused[0], "en") if refused else None
    scripts = [name for name in wanted if name in ("simplified", "traditional")]
    name = scripts[-1] if scripts and wanted[-1] == "chinese" else wanted[-1]
    return {"english": "en", "simplified": "zh-Hans", "traditional": "zh-Hant"}.get(name, chinese)


def _wanted_and_refused(words: Words) -> tuple[list[str], list[str]]:
    pieces = concepts([respell(token) for token in texts(words)])
    wanted: list[str] = []
    refused: list[str] = []
    refusing = False
    for number, (start, end, names) in enumerate(pieces):
        refusing &= not pause_before(words, start)
        if named := next((name for name in NAMED if name in names), None):
            following = [] if pause_before(words, end) else pieces[number + 1 : number + 3]
            unreadable = any("unreadable" in later for _, _, later in following)
            (refused if refusing or unreadable else wanted).append(named)
            refusing &= named in ("simplified", "traditional") and not words[start].han
        refusing |= bool(names & TURNING_DOWN) or words[start].text == "from"
        refusing &= words[start].text != "to" or not refused
    return wanted, refused
