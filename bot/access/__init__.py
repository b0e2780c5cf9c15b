"""From an identity to a reader scoped to what that person may see. All chat reads pass here."""

from bot.access.gate import Gate
from storage.faults import is_outage

__all__ = ["Gate", "is_outage"]
