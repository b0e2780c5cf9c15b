"""xlsx, xlsb and xls. Calamine gives the values, but not their formats or formulas."""

import datetime
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any
from zipfile import ZipFile

from lxml import etree
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from storage.importing.formats.spreadsheets.markup import finished
from storage.importing.formats.spreadsheets.shown import (
    UNCOMPUTED,
    Sheet,
    date_text,
    is_percent,
    number_text,
)

PERCENT = "%"
BUILT_IN_PERCENTS = {"9", "10"}
Remarks = dict[int, dict[int, str]]  # PERCENT or UNCOMPUTED, by row and column

_FORMULA = re.compile(rb"[<:]f[ >/]")


def xlsx_sheets(data: bytes, archive: ZipFile) -> Iterator[Sheet]:
    if "xl/workbook.xml" not in archive.namelist():
        return _sheets(data, lambda name: {})
    book, links = _tree(archive, "xl/workbook.xml"), _tree(archive, "xl/_rels/workbook.xml.rels")
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {
        sheet.get("name"): "xl/" + re.sub("^/?(xl/)?", "", targets[link])
        for sheet in book.iter("{*}sheet")
        for link in sheet.xpath("@*[local-name() = 'id']")
    }
    # Programs that cannot compute write 0 for each result, and ask for this.
    is_stale = any(e.get("fullCalcOnLoad") in ("1", "true") for e in book.iter("{*}calcPr"))
    percents = _percent_styles(archive)

    def remarks(name: str) -> Remarks:
        with archive.open(parts[name]) as part:
            has_formulas = any(map(_FORMULA.search, iter(lambda: part.read(1 << 22), b"")))
            part.seek(0)
            return _remarks(part, percents, is_stale) if percents or has_formulas else {}

    return _sheets(data, remarks)


def xls_sheets(data: bytes) -> Iterator[Sheet]:
    def remarks(name: str) -> Remarks:
        import xlrd  # type: ignore[import-untyped]

        with xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        ) as book:
            formats = {key for key, f in book.format_map.items() if is_percent(f.format_str or "")}
            styles = {place for place, xf in enumerate(book.xf_list) if xf.format_key in formats}
            return {
                row: {place: PERCENT for place, cell in enumerate(found) if cell.xf_index in styles}
                for row, found in enumerate(book.sheet_by_name(name) if styles else ())
            }

    return _sheets(data, remarks)


def _sheets(data: bytes, remarks: Callable[[str], Remarks]) -> Iterator[Sheet]:
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for name in (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible):
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            merged = [(left, top, bottom) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
            yield Sheet(name, _rows(sheet, remarks(name)), merged)


def _rows(sheet: CalamineSheet, remarks: Remarks) -> Iterator[tuple[int, list[str]]]:
    left = (sheet.start or (0, 0))[1]  # calamine leaves out the empty columns before the first
    rows: Iterable[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.start else ()
    for number, given in enumerate(rows):
        if number not in remarks and given.count("") == len(given):
            continue
        row = [*[""] * left, *given]
        texts = [cell if type(cell) is str else _text(cell) for cell in row]
        for place, remark in remarks.get(number, {}).items():
            if remark == UNCOMPUTED:
                texts += [""] * (place + 1 - len(texts))
                texts[place] = UNCOMPUTED
            elif place < len(row) and isinstance(value := row[place], float | int):
                texts[place] = number_text(value, as_percent=True)
        yield number, texts


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, float | int) and not isinstance(cell, bool):
        return number_text(cell)
    return date_text(cell) if isinstance(cell, datetime.datetime) else str(cell)


def _tree(archive: ZipFile, part: str) -> etree.Element:
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))


def _percent_styles(archive: ZipFile) -> set[str]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = _tree(archive, "xl/styles.xml")
    own = styles.iterfind("{*}numFmts/{*}numFmt")
    formats = {f.get("numFmtId") for f in own if is_percent(f.get("formatCode", ""))}
    return {
        str(place)
        for place, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in formats | BUILT_IN_PERCENTS
    }


def _remarks(part: IO[bytes], percents: set[str], is_stale: bool) -> Remarks:
    found: Remarks = defaultdict(dict)
    zeros, number = [], -1
    for row in finished(part, "{*}row"):
        number = int(row.get("r", number + 2)) - 1
        formulas = {formula.getparent() for formula in row.iter("{*}f")}
        for place, cell in enumerate(row if percents or formulas else ()):
            if cell.get("s", "0") in percents:
                found[number][_column(cell, place)] = PERCENT
            if cell not in formulas or cell.find("{*}is") is not None:
                continue
            result = cell.findtext("{*}v")
            if result is None or (not result and cell.get("t") != "str"):
                found[number][_column(cell, place)] = UNCOMPUTED
            elif is_stale := is_stale and result == "0":
                zeros.append((number, _column(cell, place)))
    for number, place in zeros if is_stale else ():
        found[number][place] = UNCOMPUTED
    return found


def _column(cell: etree.Element, otherwise: int) -> int:
    letters = cell.get("r", "").rstrip("0123456789")[::-1]
    number = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters))
    return int(number) - 1 if letters else otherwise
