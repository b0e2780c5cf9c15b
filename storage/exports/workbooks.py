"""Sheets of xlsx, xls and ods files."""

import datetime
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from storage.errors import Refusal
from storage.exports.files import MEGABYTE, check_rows
from storage.exports.grid import Grid, check_shape, grid_of_rows
from storage.exports.options import Importing

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers

_FAR_CELL = re.compile(rb'<c r="([A-Z]{2,3})\d')
_ROW = re.compile(rb'<row r="(\d{1,9})"')


def read_workbook(path: Path, importing: Importing) -> Iterator[Grid]:
    try:
        is_ods = False
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_unpacked(path.name, archive, importing)
                is_ods = "content.xml" in archive.namelist()
        # From the open file, the format is told by content: the suffix is often wrong.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            for name in shown:
                sheet = book.get_sheet_by_name(name, load_merged_cells=not is_ods)
                check_rows(path.name, sheet.height, importing)
                yield grid_of_rows(path.name, name, _rows(sheet))
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise Refusal(
            f"{path.name} cannot be opened as a workbook ({error}). If it is an archive, unpack "
            "it; if it is cut short or has a password, export it again without one."
        ) from None


def _check_unpacked(file: str, archive: zipfile.ZipFile, importing: Importing) -> None:
    if sum(part.file_size for part in archive.infolist()) > importing.max_unpacked_mb * MEGABYTE:
        raise Refusal(
            f"{file} unpacks to more than the limit of {importing.max_unpacked_mb:,} MB. "
            "Export it as CSV, or raise `max_unpacked_mb` under [exports]."
        )
    # A sheet is read as a full rectangle, which one stray cell can make enormous.
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        rows, columns = 0, 0
        with archive.open(name) as part:
            while chunk := part.read(1 << 24):
                rows = max([rows, *map(int, _ROW.findall(chunk))])
                columns = max([columns, *map(_column_number, set(_FAR_CELL.findall(chunk)))])
        check_shape(file, rows, columns)


def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))))


def _rows(sheet: CalamineSheet) -> list[list[str]]:
    rows = [
        [cell if type(cell) is str else _text(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float | int) and not isinstance(cell, bool):
        return f"{cell:.5E}" if abs(cell) >= 10**EXACT_DIGITS else f"{cell:.{EXACT_DIGITS}g}"
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
