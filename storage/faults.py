"""What a store's errors mean: whether to try again, and what the operator should do."""

import errno

from sqlalchemy.exc import DBAPIError, InterfaceError, SQLAlchemyError
from sqlalchemy.exc import TimeoutError as NoFreeConnection

# What a store that is full, damaged or out of reach raises.
FAULTS = (SQLAlchemyError, OSError)
READ_ONLY_SERVER = "25006"

FULL = "The disk is full. Free some space and try again; what was stored is intact."
READ_ONLY = (
    "The store is read-only. Check the permissions of its file and folder, or that storage.url "
    "names the primary server."
)
DISK = "The store's file cannot be used. Check its disk's free space, and its folder's permissions."
BUSY = "The store is busy or short of memory. Try again."
AWAY = "The store cannot be reached. Check storage.url, and that its server is running."
# By how SQLite's names and PostgreSQL's codes begin.
OUTAGES = {
    FULL: ("SQLITE_FULL", "53100"),
    READ_ONLY: ("SQLITE_READONLY", READ_ONLY_SERVER),
    DISK: ("SQLITE_IOERR", "SQLITE_CANTOPEN", "58030"),
    BUSY: ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_NOMEM", "40001", "40P01", "53", "55P03"),
    AWAY: ("08", "57"),
}
DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "XX001", "XX002")


def code_of(error: BaseException) -> str:
    """The database's own name for an error, or "" if it is not a database's."""
    origin = error.orig if isinstance(error, DBAPIError) else error
    return getattr(origin, "sqlite_errorname", None) or getattr(origin, "sqlstate", None) or ""


def outage(error: BaseException) -> str | None:
    """The cause and remedy, if the same work may succeed later. It quotes no data."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return FULL
    if isinstance(error, NoFreeConnection):
        return BUSY
    for words, codes in OUTAGES.items():
        if code_of(error).startswith(codes):
            return words
    lost = isinstance(error, DBAPIError) and error.connection_invalidated
    return AWAY if lost or isinstance(error, InterfaceError | ConnectionError) else None


def is_outage(error: BaseException) -> bool:
    return outage(error) is not None


def explain(error: DBAPIError) -> str:
    """A backup is advised only for damage, since restoring one loses what came after it."""
    if code_of(error).startswith(DAMAGE):
        return f"The store is damaged: {error.orig}. Check storage.url, or restore a backup."
    return outage(error) or f"The store could not be used: {error.orig}. Check storage.url."
