"""One person's side of each channel, behind the same two verbs."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager, redirect_stdout
from dataclasses import dataclass
from queue import SimpleQueue
from types import SimpleNamespace

from benchmarks.support.bot_api import BotApi
from benchmarks.support.serving import configure
from bot.app import running
from bot.cli.__main__ import cli
from tests.support.web_client import web_client


@dataclass
class Heard:
    text: str
    buttons: dict
    files: int


class Speaker:
    def __init__(self, say, press):
        self._say, self._press, self.heard = say, press, None

    async def say(self, text):
        self.heard = await self._say(text)

    async def press(self, label):
        assert label in self.heard.buttons, list(self.heard.buttons)
        self.heard = await self._press(label, self.heard.buttons[label])


@asynccontextmanager
async def through_ask(campus, who, language, monkeypatch):
    """The command runs in a thread, since a process would load everything again."""
    words = ("ask", "--as", who, "--json", "--language", language, "--files", campus.folder, "-")
    typed, flushed, written = SimpleQueue(), SimpleQueue(), []

    def flush():
        flushed.put("".join(written))
        written.clear()

    def run():
        try:
            with redirect_stdout(SimpleNamespace(write=written.append, flush=flush)):
                cli([*map(str, ("--config", campus.settings.file, *words))], standalone_mode=False)
        finally:
            flushed.put("")

    monkeypatch.setattr(sys, "stdin", iter(typed.get, None))
    command = asyncio.create_task(asyncio.to_thread(run))

    async def say(text):
        typed.put(f"{text}\n")
        reply = json.loads(await asyncio.to_thread(flushed.get))
        assert {*reply} - {"verdict"} == {"command", "status", "text", "buttons", "files"}
        assert reply["command"] == "course" or ("verdict" in reply) == (
            reply["command"] == "whatif"
        )
        buttons = {button["label"]: button["send"] for button in reply["buttons"]}
        return Heard(reply["text"], buttons, len(reply["files"]))

    try:
        yield Speaker(say, lambda label, send: say(send))
    finally:
        typed.put(None)
        await command


@asynccontextmanager
async def through_telegram(campus, who, language, monkeypatch):
    async def heard(sending):
        message = await sending
        return Heard(message.text, message.buttons, len(message.files))

    async with BotApi() as api:
        monkeypatch.setenv("COURSEWISE_TELEGRAM_TOKEN", api.token)
        telegram = {"api_url": api.url, "flood_control": False}
        await campus.ask(who, "/alerts mute")  # a digest would land in the middle of the dialogue
        async with running(configure(campus.folder, telegram=telegram)):
            user = api.user(1001, language)
            await user.say(f"/start {await campus.code(who)}")
            await user.say("/consent")
            yield Speaker(
                lambda text: heard(user.say(text)), lambda label, _: heard(user.press(label))
            )


@asynccontextmanager
async def through_web(campus, who, language, monkeypatch):
    async def heard(sending):
        reply = await sending
        return Heard(reply.text, {each.label: each for each in reply.buttons}, len(reply.files))

    monkeypatch.delenv("COURSEWISE_TELEGRAM_TOKEN", raising=False)
    async with (
        running(configure(campus.folder)) as service,
        web_client(service.url, language) as web,
    ):
        await web.log_in(await campus.code(who))
        yield Speaker(lambda text: heard(web.say(text)), lambda _, button: heard(web.press(button)))
