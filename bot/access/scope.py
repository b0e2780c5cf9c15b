from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from bot.published.cache import PublishedVersion
from bot.published.documents import Catalogue
from bot.settings.config import Settings
from storage.database import Store
from storage.encryption.cipher import Cipher


@dataclass(frozen=True)
class Scope:
    """The unrestricted handles. They stay inside this package."""

    store: Store
    cipher: Cipher
    settings: Settings
    published: PublishedVersion
    catalogue: Catalogue
    logs_looks: bool


def local_time(settings: Settings, at: float) -> datetime:
    return datetime.fromtimestamp(at, ZoneInfo(settings.calendar.time_zone))


def local_day(settings: Settings, at: float) -> str:
    return local_time(settings, at).date().isoformat()
