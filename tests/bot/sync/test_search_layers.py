import numpy as np
import pytest

from bot.meaning import files, model
from bot.published.search import MEANINGS
from bot.sync import outdated
from bot.sync.pipeline import catch_up, republish
from storage.database import open_store
from tests.bot.sync.registrar import GRADES, class_of

RECORDS = GRADES + class_of(3, "2025-1", "A")
COURSES = "course_id,course_title,description\nA,Algebra,Groups\nB,Botany,{}"


class Counting:
    """Stands in for the model, which the default tests do not have."""

    def __init__(self):
        self.is_here, self.read = True, []

    def encode(self, texts, most_tokens):
        self.read += texts
        return np.full((len(texts), 4), 0.5, np.float32)


@pytest.fixture
def encoder(monkeypatch):
    encoder = Counting()
    monkeypatch.setattr(files, "is_here", lambda settings: encoder.is_here)
    monkeypatch.setattr(model, "load", lambda settings: encoder)
    return encoder


@pytest.mark.slow
async def test_a_text_is_encoded_once_and_never_without_training(registrar, encoder):
    await registrar.sync(RECORDS, COURSES.format("Ferns"), train=True)
    assert set(encoder.read) == {"Algebra", "Algebra. Groups", "Botany", "Botany. Ferns"}
    encoder.read.clear()
    await registrar.sync(COURSES.format("Mosses"))
    assert not encoder.read
    await registrar.sync(train=True)
    async with open_store(registrar.store_url) as store:
        await republish(store, registrar.settings)  # as after an erasure
    assert encoder.read == ["Botany", "Botany. Mosses"]
    assert len((await registrar.read(MEANINGS)).rows) == 2 * 4


async def test_a_model_that_comes_later_is_used_unasked(registrar, encoder):
    encoder.is_here = False
    await registrar.sync(RECORDS, COURSES.format("Ferns"), train=True)
    assert not (await registrar.read(MEANINGS)).digests
    encoder.is_here = True
    async with open_store(registrar.store_url) as store:
        await catch_up(store, registrar.settings)
        assert not await outdated.can_now_encode(store, registrar.settings)
    assert [*(await registrar.read(MEANINGS)).digests] == ["A", "B"]
