"""Replays each dialogue in this folder through every channel.

`> text` is typed and `[Label]` is pressed. The answer then holds `< text`, lacks `! text`, and
comes with a `file`.
"""

from pathlib import Path

import pytest

from tests.dialogues.channels import through_ask, through_telegram, through_web

DIALOGUES = sorted(Path(__file__).parent.glob("*.txt"))


@pytest.mark.parametrize("channel", [through_ask, through_telegram, through_web])
@pytest.mark.parametrize("dialogue", DIALOGUES, ids=lambda path: path.stem)
async def test_dialogue(campus, monkeypatch, dialogue, channel):
    opening, *lines = filter(None, dialogue.read_text(encoding="utf-8").splitlines())
    _as, who, language = opening.split()
    async with channel(campus, who, language, monkeypatch) as person:
        for line in lines:
            match line[0]:
                case ">":
                    await person.say(line[2:])
                case "[":
                    await person.press(line[1:-1])
                case "<":
                    assert line[2:] in person.heard.text
                case "!":
                    assert line[2:] not in person.heard.text
                case _:
                    assert (line, person.heard.files) == ("file", 1)
