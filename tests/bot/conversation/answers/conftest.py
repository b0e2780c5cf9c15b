import pytest

from tests.support.college import college_in

DATES = """[calendar]
time_zone = "Europe/Berlin"
term_dates = { "2026-1" = [2026-10-07, 2026-11-06] }
days_off = [[2026-10-19, 2026-10-20]]
"""


@pytest.fixture
async def college(tmp_path):
    async with college_in(tmp_path, DATES) as found:
        yield found
