"""Which files a sync reads, and whether they are the ones it read before. No heavy imports."""

import gzip
import hashlib
import io
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import IO

from storage.errors import Refusal
from storage.importing.options import Importing
from storage.importing.vocabulary import WORDS

SUFFIXES = (
    ".csv", ".tsv", ".txt", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".xml", ".zip", ".gz"
)  # fmt: skip
MEGABYTE = 1_000_000
ZIP, GZIP, OLE = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
COMPARED_ROWS = 10
OPENING = 4000  # the bytes that tell what a file is
# Real exports shrink some 5 to 50 times when packed.
MAX_SHRINKING, ANY_FILE_UNPACKS_TO = 200, 50 * MEGABYTE


def exports_in(folder: Path) -> list[Path]:
    """Oldest first."""
    found = (
        path
        for path in folder.iterdir()
        if path.is_file() and is_export(path.name, partial(io.FileIO, path))
    )
    return sorted(found, key=lambda path: (path.stat().st_mtime_ns, path.name))


def is_export(name: str, opened: Callable[[], IO[bytes]]) -> bool:
    """Unlike hidden files, spreadsheets' lock files, read-me files and other XML."""
    name = name.lower()
    if not name.endswith(SUFFIXES) or name.startswith((".", "~", "readme")):
        return False
    if not name.endswith(".xml"):
        return True
    with opened() as file:
        return is_xml_spreadsheet(file.read(OPENING))


def is_xml_spreadsheet(data: bytes) -> bool:
    return bool(re.search(rb"<(\w+:)?Workbook\s[^>]*:office:spreadsheet", _opening(data)))


def is_markup(data: bytes) -> bool:
    return bool(re.match(rb"[\s\xbb-\xff]*<", _opening(data)))


def _opening(data: bytes) -> bytes:
    return data[:OPENING].replace(b"\0", b"")  # so that UTF-16 looks like the others


def ends_properly(path: Path) -> bool:
    """Whether text ends as a finished export does. Packed files are checked as they are read."""
    with path.open("rb") as file:
        start = file.read(OPENING)
        file.seek(max(path.stat().st_size - OPENING, 0))
        end = file.read().replace(b"\0", b"").lower()
    if start.startswith((ZIP, GZIP, OLE)):
        return True
    if is_markup(start):
        return bool(re.search(rb"</(\w+:)?(table|html|workbook)>(?![\s\S]*<t[rd]\b)", end))
    return end.endswith((b"\n", b"\r", b"\x1a")) or _is_last_row_whole(end.splitlines()[1:])


def _is_last_row_whole(lines: list[bytes]) -> bool:
    """Many writers leave the last line break off. A cut row has fewer cells than those before it,
    or ends in what could be the start of their last cells, as 8 is of 85."""
    if len(lines) <= COMPARED_ROWS:
        return False
    *before, last = (re.split(rb"[,;\t|]", line) for line in lines)
    ends = {cells[-1] for cells in before}
    is_start = any(other.startswith(last[-1]) for other in ends - {last[-1]})
    is_short = len(last) < min(map(len, before)) or len(last[-1]) < min(map(len, ends))
    return not (is_start or is_short)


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


def check_unpacked(name: str, size: int, unpacked: int, importing: Importing) -> None:
    if unpacked > importing.max_unpacked_mb * MEGABYTE:
        raise Refusal(
            f"{name} unpacks to more than the limit of {importing.max_unpacked_mb:,} MB. "
            "Export it as CSV, or raise `max_unpacked_mb` under [exports]."
        )
    if unpacked > max(size * MAX_SHRINKING, ANY_FILE_UNPACKS_TO):
        raise Refusal(
            f"{name} unpacks to over {MAX_SHRINKING} times its size, which no table of records "
            "does. Export it as plain CSV."
        )


def gunzip(name: str, data: bytes, importing: Importing) -> bytes:
    """Raises EOFError if the end is missing."""
    whole = io.BytesIO()
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
        while whole.write(packed.read(MEGABYTE)):
            check_size(name, whole.tell(), importing)
            check_unpacked(name, len(data), whole.tell(), importing)
    return whole.getvalue()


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
