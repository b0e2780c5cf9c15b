import asyncio
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as some

from storage.database import open_store
from tests.storage.registrar import HEADER, Registrar

ATTEMPTS = some.dictionaries(
    some.tuples(*map(some.sampled_from, (["007", "NA"], ["2025-1", "2025-2"], "Aa", "12"))),
    some.tuples(*map(some.sampled_from, (["", "0", "80", "W", "NA"], ["", "缓考"], ["", "3"]))),
    min_size=2,
)


def text(rows):
    header = f"{HEADER},status,credits,attempt,program"
    lines = [f"{s},{t},{c},{','.join(rest)},{n},P{t}" for (s, t, c, n), rest in rows]
    return "\n".join([header, *lines])


async def stored_after(empty, *contents):
    with tempfile.TemporaryDirectory() as folder:
        async with open_store(f"sqlite+aiosqlite:///{shutil.copy(empty, folder)}") as store:
            registrar = Registrar(store, Path(folder))
            changed = [(await registrar.sync(content)).changed for content in contents]
            loaded = await registrar.load()
    frames = (loaded.attempts, loaded.students, loaded.courses)
    return [loaded.terms, *(frame.to_csv() for frame in frames)], changed


@settings(max_examples=6, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(attempts=ATTEMPTS, data=some.data())
@pytest.mark.slow
def test_order_splitting_and_repeating_do_not_change_the_store(empty_sqlite_file, attempts, data):
    rows = list(attempts.items())
    shuffled = data.draw(some.permutations(rows))
    cut = data.draw(some.integers(1, len(rows) - 1))
    whole, _ = asyncio.run(stored_after(empty_sqlite_file, text(rows)))
    pieces = (text(shuffled[:cut]), text(shuffled[cut:]), text(shuffled + rows))
    in_pieces, changed = asyncio.run(stored_after(empty_sqlite_file, *pieces))
    assert in_pieces == whole
    assert changed == [True, True, False]
