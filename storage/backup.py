"""Consistent copies of a SQLite store, and checking one before it is trusted."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from storage.errors import Refusal
from storage.schema import refuse_newer
from storage.scratch import scratch_folder


def write_backup(store_file: Path, target: Path) -> None:
    """Reads one snapshot while others go on writing. The target appears whole or not at all."""
    _check_target(store_file, target)
    try:
        with scratch_folder(target.parent) as folder:
            (partial := folder / "backup.db").touch(mode=0o600)
            with closing(read_only(store_file)) as source:
                source.execute("VACUUM INTO ?", (str(partial),))
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
            partial.replace(target)
    except sqlite3.Error as error:
        raise Refusal(
            f"The backup failed: {error}. Check the space at {target.parent}, "
            "and run `coursewise doctor`."
        ) from None


def copy_checked(backup: Path, copy: Path) -> None:
    """A copy to work on, of a backup that is sound and of a format that this release knows."""
    if not backup.is_file():
        raise Refusal(f"There is no file {backup}. Name one that `coursewise backup` wrote.")
    revision = _format_of(backup)
    if revision is None or is_damaged(backup):
        raise Refusal(
            f"{backup} is damaged or is not a Coursewise backup, so nothing was changed. "
            "Try another file that `coursewise backup` wrote."
        )
    refuse_newer(revision, str(backup))
    write_backup(backup, copy)


def is_damaged(file: Path) -> bool:
    try:
        with closing(read_only(file)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.OperationalError as error:  # locked or unreadable, which is not damaged
        raise Refusal(f"{file} cannot be read: {error}. Check its permissions.") from None
    except sqlite3.DatabaseError:
        return True


def read_only(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)


def _check_target(store_file: Path, target: Path) -> None:
    if not target.parent.is_dir():
        raise Refusal(f"There is no folder {target.parent}. Make it, or name another file.")
    if target.is_dir():
        raise Refusal(f"{target} is a folder. Name a file, like {target / 'backup.db'}.")
    own = (Path(f"{store_file.resolve()}{suffix}") for suffix in ("", "-wal", "-shm"))
    if target.resolve() in own:
        raise Refusal(f"{target} is the store itself. Name another file.")
    if target.exists() and (not target.is_file() or _holds_something_else(target)):
        raise Refusal(f"{target} exists and is not an earlier backup. Name another file.")


def _holds_something_else(file: Path) -> bool:
    return file.stat().st_size > 0 and _format_of(file) is None


def _format_of(file: Path) -> str | None:
    try:
        with closing(read_only(file)) as connection:
            row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    except sqlite3.DatabaseError:
        return None
    return str(row[0]) if row else None
