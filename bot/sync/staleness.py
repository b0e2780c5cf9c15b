"""Tells whether what is published still follows from the release, the records and the settings."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from bot.published import kinds
from bot.published.cache import Kind
from bot.settings.config import Settings

DERIVING = {"grading", "calendar", "curriculum", "exports", "forecast", "electives", "associations"}
PACKAGES = ("bot", "engine", "storage")


class Fingerprint(NamedTuple):
    shapes: str = ""  # documents of other shapes cannot be read at all
    code: str = ""
    revision: str = ""
    settings: str = ""

    @classmethod
    def read(cls, stamp: str) -> "Fingerprint":
        parts = stamp.split(" ")
        return cls(*parts) if len(parts) == len(cls._fields) else cls()


def fingerprint(revision: str, settings: Settings) -> str:
    chosen = settings.model_dump(mode="json", include=DERIVING)
    del chosen["calendar"]["time_zone"]
    return " ".join(Fingerprint(shapes(), code(), revision, _digest(chosen)))


def reading_fingerprint(settings: Settings) -> str:
    """Of the settings that decide what a stored grade means."""
    return _digest(settings.grading.model_dump(mode="json", exclude={"retake"}))


@cache
def shapes() -> str:
    known = (kind for kind in vars(kinds).values() if isinstance(kind, Kind))
    return _digest({f"{kind.layer} {kind.name}": kind.adapter.json_schema() for kind in known})


@cache
def code() -> str:
    """Of the source and its word lists, so that no change waits for a new version number."""
    root = Path(__file__).parents[2]
    files = sorted(
        file
        for name in PACKAGES
        for end in ("py", "toml")
        for file in root.glob(f"{name}/**/*.{end}")
    )
    return _digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
