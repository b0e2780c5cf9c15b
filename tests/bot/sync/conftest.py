import pytest

from tests.bot.sync.registrar import Registrar


@pytest.fixture
def registrar(tmp_path, sqlite_url):
    return Registrar(tmp_path, sqlite_url)
