import pytest

from tests.support.campus import copy_of
from tests.support.college import college_in

DATES = """[calendar]
time_zone = "Europe/Berlin"
term_dates = { "2026-1" = [2026-10-07, 2026-11-06] }
days_off = [[2026-10-19, 2026-10-20]]
"""


@pytest.fixture(scope="session")
def synced_college(built_once):
    async def build(folder):
        async with college_in(folder):
            pass

    return built_once("college", build)


@pytest.fixture
async def college(synced_college, tmp_path):
    async with copy_of(synced_college, tmp_path / "college") as found:
        found.configure(DATES)
        yield found
