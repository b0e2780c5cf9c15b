"""The sheets in a file. Its format is told by content, since the suffix is often wrong."""

import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile

from storage.errors import Refusal
from storage.importing.formats.files import (
    GZIP,
    OLE,
    SUFFIXES,
    ZIP,
    check_size,
    check_unpacked,
    gunzip,
    is_export,
    is_xml_spreadsheet,
)
from storage.importing.formats.grid import Grid
from storage.importing.formats.texts import read_text
from storage.importing.formats.workbooks import read_workbook, unopenable
from storage.importing.options import Importing
from storage.importing.values import cells

MAX_FILES_IN_ARCHIVE = 5000
# As much as any one file may span, but for all of an archive's files together.
ANY_ARCHIVE_MAY_SPAN, CELLS_PER_BYTE = 10_000_000, 7
WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}
_BROKEN = (BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)


def grids_in(path: Path, importing: Importing) -> Iterator[Grid]:
    spare = ANY_ARCHIVE_MAY_SPAN
    try:
        for place, data in _unpacked(path.name, path.read_bytes(), importing):
            folder, slash, file = place.rpartition("/")
            grids = _grids(place, data, importing)
            if not any(cells.filled(grid.cells[c]).any() for grid in grids for c in grid.cells):
                raise Refusal(f"{place} is empty. Export it again, or take it away.")
            spare += len(data) * CELLS_PER_BYTE - sum(grid.cells.size for grid in grids)
            if spare < 0:
                raise Refusal(
                    f"{place} takes its archive past the limit of cells for its size. "
                    "Delete stray cells outside the tables."
                )
            yield from (replace(grid, file=file, within=folder + slash) for grid in grids)
    except _BROKEN as error:
        raise unopenable(path.name, str(error)) from None


def _grids(name: str, data: bytes, importing: Importing) -> list[Grid]:
    if data.startswith(GZIP) or _is_zip_of_files(data):
        raise Refusal(f"{name} is an archive within an archive. Unpack the outer one.")
    if data.startswith(ZIP):
        _check_parts(name, data, importing)
    if data.startswith((ZIP, OLE)) or is_xml_spreadsheet(data):
        return read_workbook(name, data, importing)
    return [read_text(name, data, importing)]


def _unpacked(name: str, data: bytes, importing: Importing) -> Iterator[tuple[str, bytes]]:
    if data.startswith(GZIP):
        yield name.removesuffix(".gz"), gunzip(name, data, importing)
    elif _is_zip_of_files(data):
        yield from _members(name, data, importing)
    else:
        yield name, data


def _is_zip_of_files(data: bytes) -> bool:
    return data.startswith(ZIP) and WORKBOOK_PARTS.isdisjoint(ZipFile(io.BytesIO(data)).namelist())


def _check_parts(name: str, data: bytes, importing: Importing) -> None:
    parts = ZipFile(io.BytesIO(data)).infolist()
    check_unpacked(name, len(data), sum(part.file_size for part in parts), importing)


def _members(name: str, data: bytes, importing: Importing) -> Iterator[tuple[str, bytes]]:
    _check_parts(name, data, importing)
    archive = ZipFile(io.BytesIO(data))
    if len(archive.infolist()) > MAX_FILES_IN_ARCHIVE:
        raise Refusal(f"{name} holds over {MAX_FILES_IN_ARCHIVE:,} files. Pack fewer at a time.")
    exports = [
        part
        for part in archive.infolist()
        if not part.is_dir()
        and is_export(PurePosixPath(part.filename).name, partial(archive.open, part))
    ]
    if not exports:
        raise Refusal(f"{name} holds no export: no file in it ends in {', '.join(SUFFIXES)}.")
    for part in sorted(exports, key=lambda part: (part.date_time, part.filename)):
        check_size(f"{name}/{part.filename}", part.file_size, importing)
        with archive.open(part) as file:
            yield f"{name}/{part.filename}", file.read(part.file_size)
