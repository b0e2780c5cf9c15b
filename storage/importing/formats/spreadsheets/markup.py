"""ods and XML Spreadsheet 2003. Calamine knows no merged cells in one, and not the other."""

from collections.abc import Iterator
from typing import IO

from lxml import etree

from storage.importing.formats.spreadsheets.shown import (
    UNCOMPUTED,
    Sheet,
    date_text,
    is_percent,
    number_text,
)

OFFICE, STYLE, TABLE, TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
Rows = list[tuple[int, list[str]]]
Merged = list[tuple[int, int, int]]


def finished(file: IO[bytes], *tags: str) -> Iterator[etree.Element]:
    """Each such element once it is read. It is then emptied, to keep the memory small."""
    for _, element in etree.iterparse(file, tag=tags, resolve_entities=False):
        yield element
        element.clear()


def ods_sheets(content: IO[bytes]) -> Iterator[Sheet]:
    rows: Rows = []
    merged: Merged = []
    hidden, number = set(), 0
    for element in finished(content, f"{STYLE}style", f"{TABLE}table-row", f"{TABLE}table"):
        if element.tag == f"{STYLE}style":
            if any(child.get(f"{TABLE}display") == "false" for child in element):
                hidden.add(element.get(f"{STYLE}name"))
        elif element.tag == f"{TABLE}table":
            if element.get(f"{TABLE}style-name") not in hidden:
                yield Sheet(element.get(f"{TABLE}name", ""), rows, merged)
            rows, merged, number = [], [], 0
        else:
            row: list[str] = []
            place = 0
            for cell in element:
                times = int(cell.get(f"{TABLE}number-columns-repeated", 1))
                if text := _ods_text(cell):
                    row += [""] * (place - len(row)) + [text] * times
                if (down := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
                    merged.append((place, number, number + down - 1))
                place += times
            times = int(element.get(f"{TABLE}number-rows-repeated", 1))
            rows += [(number + step, row) for step in range(times if row else 0)]
            number += times


def _ods_text(cell: etree.Element) -> str:
    kind = cell.get(f"{OFFICE}value-type")
    if kind in ("float", "currency", "percentage") and (value := cell.get(f"{OFFICE}value")):
        return number_text(float(value), kind == "percentage")
    if kind == "date":
        return date_text(cell.get(f"{OFFICE}date-value", ""))
    lines = cell.findall(f"{TEXT}p")
    for gap in cell.iter(f"{TEXT}s", f"{TEXT}tab", f"{TEXT}line-break"):
        gap.text = " "
    if not lines and not kind and cell.get(f"{TABLE}formula"):
        return UNCOMPUTED
    return " ".join("".join(line.itertext()) for line in lines) or cell.get(
        f"{OFFICE}string-value", ""
    )


def sheets_of_2003(file: IO[bytes]) -> Iterator[Sheet]:
    rows: Rows = []
    merged: Merged = []
    percents: set[str] = set()
    column_styles: dict[int, str] = {}
    number = column = 0
    for element in finished(file, *(SS + tag for tag in ("Style", "Column", "Row", "Worksheet"))):
        if element.tag == f"{SS}Style":
            formats = [_said(f, "Format") for f in element.iter(f"{SS}NumberFormat")]
            inherits = not formats and _said(element, "Parent") in percents
            if inherits or "Percent" in formats or any(map(is_percent, formats)):
                percents.add(_said(element, "ID"))
        elif element.tag == f"{SS}Column":
            first, column = _extent(element, column, "Span")
            column_styles |= dict.fromkeys(range(first, column), _said(element, "StyleID"))
        elif element.tag == f"{SS}Worksheet":
            if "Hidden" not in element.findtext("{*}WorksheetOptions/{*}Visible", ""):
                yield Sheet(_said(element, "Name"), rows, merged)
            column_styles, rows, merged, number, column = {}, [], [], 0, 0
        else:
            top, number = _extent(element, number, "Span")
            row: list[str] = []
            free = 0
            for cell in element.iterchildren(f"{SS}Cell"):
                place, free = _extent(cell, free, "MergeAcross")
                style = (
                    _said(cell, "StyleID") or _said(element, "StyleID") or column_styles.get(place)
                )
                if text := _text_of_2003(cell, style in percents):
                    row += [""] * (place - len(row)) + [text]
                if down := int(_said(cell, "MergeDown") or 0):
                    merged.append((place, top, top + down))
            rows.append((top, row))


def _said(element: etree.Element, attribute: str) -> str:
    return str(element.get(SS + attribute) or element.get(attribute, ""))


def _extent(element: etree.Element, free: int, more: str) -> tuple[int, int]:
    """Where a row, column or cell starts, and the next free place."""
    first = int(_said(element, "Index") or free + 1) - 1
    return first, first + 1 + int(_said(element, more) or 0)


def _text_of_2003(cell: etree.Element, as_percent: bool) -> str:
    data = cell.find(f"{SS}Data")
    text, kind = ("", "") if data is None else ("".join(data.itertext()), _said(data, "Type"))
    if not text.strip():
        return UNCOMPUTED if _said(cell, "Formula") and kind != "String" else ""
    if kind == "Number":
        return number_text(float(text), as_percent)
    return date_text(text).removeprefix("1899-12-31 ") if kind == "DateTime" else text
