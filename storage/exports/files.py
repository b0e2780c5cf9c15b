"""Which files a sync reads, and whether they are the ones it read before. No heavy imports."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from storage.errors import Refusal
from storage.exports.options import Importing
from storage.exports.vocabulary import WORDS

SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MEGABYTE = 1_000_000


def exports_in(folder: Path) -> list[Path]:
    """Oldest first, without hidden files, spreadsheets' lock files and read-me files."""
    found = (
        path
        for path in folder.iterdir()
        if path.suffix.lower() in SUFFIXES
        and not path.name.lower().startswith((".", "~", "readme"))
        and path.is_file()
    )
    return sorted(found, key=lambda path: (path.stat().st_mtime_ns, path.name))


def list_files(paths: Iterable[Path], importing: Importing) -> list[Path]:
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.is_dir() and not path.is_file():
            raise Refusal(f"There is no file or folder at {path}. Check the path.")
        found = exports_in(path) if path.is_dir() else [path]
        if not found:
            raise Refusal(
                f"{path} holds no export. Put files ending in {', '.join(SUFFIXES)} there."
            )
        files |= {file.resolve(): file for file in found}
    for file in files.values():
        check_size(str(file), file.stat().st_size, importing)
    return list(files.values())


def check_size(name: str, size: int, importing: Importing) -> None:
    if size > importing.max_file_mb * MEGABYTE:
        raise Refusal(
            f"{name} is larger than the limit of {importing.max_file_mb:,} MB. "
            "Export fewer terms at a time, or raise `max_file_mb` under [exports]."
        )


def check_rows(name: str, rows: int, importing: Importing) -> None:
    if rows > importing.max_rows:
        raise Refusal(
            f"{name} takes this sync past the limit of {importing.max_rows:,} rows. "
            "Sync fewer terms at a time, or raise `max_rows` under [exports]."
        )


def digest(files: Sequence[Path], *settings: object) -> str:
    """Of everything that decides what a sync does: the files, the settings and the vocabulary."""
    whole = hashlib.sha256(repr(settings).encode())
    for path in (*files, *sorted(WORDS.glob("*.toml"))):
        with path.open("rb") as file:
            whole.update(ascii(path.name).encode() + hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()
