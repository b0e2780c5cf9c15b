import asyncio

import pytest

from benchmarks.support.serving import configure, link
from bot.app import running
from bot.sync import schedule
from storage.gradebooks import changes
from storage.gradebooks.loading import load
from storage.gradebooks.uploads import MAX_BYTES
from tests.support.gradebooks import SHEET


@pytest.mark.slow
async def test_a_document_becomes_a_gradebook_even_if_the_store_is_busy(campus, api, monkeypatch):
    monkeypatch.setenv("COURSEWISE_TELEGRAM_TOKEN", api.token)
    monkeypatch.setattr(schedule, "LOOK_SECONDS", 0.1)
    await campus.ask("teacher:T1", "/alerts mute")
    settings = configure(campus.folder, telegram={"api_url": api.url, "flood_control": False})
    async with running(settings):
        teacher = api.user(1001)
        await link(campus.store, teacher, "teacher", "T1")
        large = await teacher.upload("large.csv", b"0" * 2 * MAX_BYTES, stated_size=False)
        assert "over the limit" in large.text
        api.fail("getFile")
        assert "send it again" in (await teacher.upload("marks.csv", SHEET.encode())).text
        preview = await teacher.upload("../<b>marks.csv", SHEET.encode())
        assert "Students matched: 40." in preview.text
        async with campus.store.lock("sync"):  # as a backup does
            assert "as soon as that ends" in (await teacher.press("Confirm")).text
        async with asyncio.timeout(600):  # the sync gives way to all else on a busy machine
            while await changes.waiting(campus.store):
                await asyncio.sleep(0.1)
        assert len(await load(campus.store)) == 120
