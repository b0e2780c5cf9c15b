"""Tells whether what is published still follows from the records and the settings."""

import hashlib
import json
from importlib.metadata import version

from bot.config import Settings

DERIVING = {"grading", "calendar", "curriculum", "exports", "forecast", "electives", "associations"}


def fingerprint(revision: str, settings: Settings) -> str:
    chosen = settings.model_dump(mode="json", include=DERIVING)
    del chosen["calendar"]["time_zone"]
    return _digest([revision, version("coursewise"), chosen])


def reading_fingerprint(settings: Settings) -> str:
    """Of the settings that decide what a stored grade means."""
    return _digest(settings.grading.model_dump(mode="json", exclude={"retake"}))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
