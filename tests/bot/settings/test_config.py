import re
import tomllib
from pathlib import Path

import pytest
from typer.main import get_command

from bot.cli.__main__ import cli
from bot.settings.config import Settings, load_settings
from storage.errors import Refusal

ROOT = Path(__file__).parents[3]
EXAMPLE = (ROOT / "config.toml.example").read_text(encoding="utf-8")
DEFAULTS = Settings().model_dump(mode="json", by_alias=True)


def test_the_example_sets_only_defaults():
    assert Settings.model_validate(tomllib.loads(EXAMPLE)) == Settings()


def test_the_example_shows_every_setting_with_a_valid_value():
    shown = tomllib.loads(re.sub(r"(?m)^# (\w+ = )", r"\1", EXAMPLE))
    Settings.model_validate(shown)
    assert {name: set(table) for name, table in shown.items()} == {
        name: set(table) for name, table in DEFAULTS.items()
    }


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    names = get_command(cli).commands
    assert [name for name in names if not re.search(rf"(`|coursewise ){name}\b", manual)] == []


def test_paths_lie_relative_to_the_config_file(tmp_path):
    settings = load_settings(tmp_path / "missing.toml")
    assert settings.store_url == f"sqlite+aiosqlite:///{tmp_path}/coursewise.db"


@pytest.mark.parametrize(
    ("text", "named"),
    [("[grading]\nretakes = 1", "grading.retakes: no such setting"), ("[web\n", "not valid"),
     ('[calendar]\ntime_zone = "Mars/Base"', "time_zone")],
)  # fmt: skip
def test_a_bad_config_is_refused_with_its_cause(tmp_path, text, named):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(Refusal, match=named):
        load_settings(tmp_path / "config.toml")


def test_a_postgresql_address_may_be_written_as_psql_takes_it():
    def store_url(options):
        return Settings(storage={"url": f"postgresql://me@127.0.0.1/db?{options}"}).store_url

    assert store_url("sslmode=require") == "postgresql+asyncpg://me@127.0.0.1/db?ssl=require"
    with pytest.raises(Refusal, match="sslrootcert"):
        store_url("sslrootcert=ca.pem")
