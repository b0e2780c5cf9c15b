"""Getting the model, and doing without it."""

import asyncio

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from benchmarks.support.serving import configure, serving
from bot.cli.doctor import examine
from bot.meaning.files import FILES
from bot.meaning.model import LanguageModel


async def test_doctor_asks_for_the_contact_and_says_what_is_weaker(tmp_path):
    configure(tmp_path, meaning={"folder": "model"})
    found = {each.subject: each async for each in examine(tmp_path / "config.toml")}
    assert found["support"].verdict == found["meaning"].verdict == "note"
    assert "[support]" in found["support"].words
    assert "wording alone" in found["meaning"].words
    assert f"{tmp_path / 'model'} has no config.json" in found["meaning"].words


def test_a_damaged_model_is_named_and_done_without(tmp_path):
    for name in FILES:
        (tmp_path / name).write_text("{}")
    model = LanguageModel(configure(tmp_path, meaning={"folder": "."}))
    assert model.encoder() is None and "cannot be read" in model.warning


@pytest.mark.slow
async def test_a_hub_that_never_answers_holds_up_neither_serving_nor_stopping(
    tmp_path, monkeypatch
):
    asked = asyncio.Event()

    async def hang(_request):
        asked.set()
        await asyncio.Event().wait()

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", hang)
    async with TestServer(app, host="127.0.0.1") as hub:
        monkeypatch.setenv("HF_ENDPOINT", str(hub.make_url("")))
        monkeypatch.delenv("HF_HUB_OFFLINE")
        async with serving(configure(tmp_path)) as served, asyncio.timeout(60):
            await asked.wait()
            message = {"text": "i want to end it all"}
            async with aiohttp.request("POST", f"{served.url}/api/message", json=message) as answer:
                assert (await answer.json())["reply"]["status"] == "crisis"
            served.process.terminate()
            assert await served.process.wait() == 0
