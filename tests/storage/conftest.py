import pytest

from tests.storage.registrar import Registrar


@pytest.fixture
def registrar(store, tmp_path):
    return Registrar(store, tmp_path)
