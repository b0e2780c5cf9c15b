"""Consistent copies of a store, each a SQLite file, and checking one before it is trusted."""

import asyncio
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from storage import direct
from storage.backup.between_databases import replace_tables
from storage.database import Store, file_url, open_store
from storage.errors import Refusal
from storage.schema import refuse_newer
from storage.scratch import scratch_folder
from storage.tables import metadata


async def write_backup(store: Store, target: Path) -> None:
    """Reads one snapshot while others go on writing. The target appears whole or not at all."""
    _check_target(store.file, target)
    with scratch_folder(target.parent) as folder:
        copy = folder / "backup.db"
        if store.file:
            await asyncio.to_thread(_copy_file, store.file, copy)
        else:
            async with open_store(file_url(copy), create=True) as saved, store.read() as source:
                await source.execution_options(isolation_level="REPEATABLE READ")
                async with saved.write() as connection:
                    await replace_tables(source, connection, metadata.sorted_tables)
        _check_worth(copy, target)
        with copy.open("r+b") as written:
            os.fsync(written.fileno())
        _drop_log_of(target)
        copy.replace(target)


def copy_checked(backup: Path, copy: Path) -> None:
    """A copy to work on, of a backup that is sound and of a format that this release knows."""
    if not backup.is_file():
        raise Refusal(f"There is no file {backup}. Name one that `coursewise backup` wrote.")
    revision = _format_of(backup)
    if revision is None or is_damaged(backup, at_rest=True):
        raise Refusal(
            f"{backup} is damaged or is not a Coursewise backup, so nothing was changed. "
            "Try another file that `coursewise backup` wrote."
        )
    refuse_newer(revision, str(backup))
    _copy_file(backup, copy, at_rest=True)


def _copy_file(file: Path, copy: Path, at_rest: bool = False) -> None:
    copy.touch(mode=0o600)
    try:
        with closing(read_only(file, at_rest)) as source:
            source.execute("VACUUM INTO ?", (str(copy),))
        direct.use_write_ahead_log(copy)
    except sqlite3.Error as error:
        raise Refusal(
            f"{file} could not be copied: {error}. Check the space at {copy.parents[1]}, "
            "and run `coursewise doctor`."
        ) from None


def _check_worth(copy: Path, target: Path) -> None:
    """A store that was lost or emptied must not take its last good backup with it."""
    origin, rows = _contents(copy)
    if origin is None:
        raise Refusal(
            "The store holds no records, so no backup was written. If it was lost, run "
            "`coursewise restore FILE`; if it is new, sync first."
        )
    its_origin, its_rows = _contents(target) if _format_of(target) else (None, 0)
    if its_origin not in (None, origin):
        cause = "is the backup of another store, or of this one before it was begun anew"
    elif 2 * rows < its_rows:
        cause = f"holds {its_rows:,} grades and enrolments, and the store only {rows:,}"
    else:
        return
    raise Refusal(
        f"{target} {cause}, so it was left as it is. If the store was lost, restore from it; "
        "otherwise name another file."
    )


def _contents(backup: Path) -> tuple[str | None, int]:
    """Which store it is of, if that had been synced, and how many attempts it holds."""
    try:
        with closing(read_only(backup, at_rest=True)) as connection:
            connection.row_factory = sqlite3.Row
            state = connection.execute("SELECT * FROM record_state").fetchone()
            (rows,) = connection.execute("SELECT count(*) FROM attempts").fetchone()
    except sqlite3.DatabaseError:
        return None, 0
    return dict(state).get("origin", "") if state else None, rows


def _drop_log_of(file: Path) -> None:
    """SQLite would apply an earlier backup's write-ahead log to the new one."""
    for suffix in ("-wal", "-shm"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)


def is_damaged(file: Path, at_rest: bool = False) -> bool:
    if not file.stat().st_size:
        return True
    try:
        with closing(read_only(file, at_rest)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",))
    except sqlite3.OperationalError as error:  # locked or unreadable, which is not damaged
        raise Refusal(f"{file} cannot be read: {error}. Check its permissions.") from None
    except sqlite3.DatabaseError:
        return True


def read_only(file: Path, at_rest: bool = False) -> sqlite3.Connection:
    """A file at rest gets no log beside it, so it can lie on a disk that is read-only."""
    immutable = at_rest and not Path(f"{file}-wal").exists()
    return sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro&immutable={immutable:d}", uri=True)


def _check_target(store_file: Path | None, target: Path) -> None:
    if not target.parent.is_dir():
        raise Refusal(f"There is no folder {target.parent}. Make it, or name another file.")
    if target.is_dir():
        raise Refusal(f"{target} is a folder. Name a file, like {target / 'backup.db'}.")
    if store_file and target.resolve() in (
        Path(f"{store_file.resolve()}{suffix}") for suffix in ("", "-wal", "-shm")
    ):
        raise Refusal(f"{target} is the store itself. Name another file.")
    if target.exists() and (not target.is_file() or _holds_something_else(target)):
        raise Refusal(f"{target} exists and is not an earlier backup. Name another file.")


def _holds_something_else(file: Path) -> bool:
    return file.stat().st_size > 0 and _format_of(file) is None


def _format_of(file: Path) -> str | None:
    try:
        with closing(read_only(file, at_rest=True)) as connection:
            row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    except sqlite3.DatabaseError:
        return None
    return str(row[0]) if row else None
