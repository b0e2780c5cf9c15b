"""Where scheduled syncs find the registrar's exports."""

import ipaddress
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from bot.settings.section import Section


class Sources(Section):
    paths: tuple[str, ...] = ()
    full: bool = False
    every_minutes: float = Field(15, gt=0)
    settle_seconds: float = Field(5, ge=0)
    final_line_break: bool = True
    timeout_seconds: float = Field(300, gt=0)

    @field_validator("paths")
    @classmethod
    def _are_safe(cls, paths: tuple[str, ...]) -> tuple[str, ...]:
        for path in filter(is_address, paths):
            if not is_protected(path):
                raise ValueError("an address must start with https://, since it carries grades")
            if "@" in urlsplit(path).netloc:
                raise ValueError("put no password in an address; set COURSEWISE_SOURCE_TOKEN")
        return paths


def is_address(source: str) -> bool:
    return "://" in source


def is_protected(address: str) -> bool:
    """Encrypted, or never leaving this machine."""
    parts = urlsplit(address)
    if parts.scheme != "http":
        return parts.scheme == "https" and bool(parts.hostname)
    try:
        return (
            parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname or "").is_loopback
        )
    except ValueError:
        return False
