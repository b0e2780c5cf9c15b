"""Takes a workbook on stdin with caps on memory and cells, and prints its sheets as JSON."""

import io
import itertools
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from zipfile import ZipFile

from storage.importing.formats.spreadsheets import excel, markup
from storage.importing.formats.spreadsheets.shown import Sheet

CELLS_AT_ONCE = 100_000


def sheets_in(data: bytes) -> Iterator[Sheet]:
    if data.startswith(b"\xd0"):
        return excel.xls_sheets(data)
    if not data.startswith(b"PK"):
        return markup.sheets_of_2003(io.BytesIO(data))
    archive = ZipFile(io.BytesIO(data))
    if "content.xml" in archive.namelist():
        return markup.ods_sheets(archive.open("content.xml"))
    return excel.xlsx_sheets(data, archive)


def packed(sheet: Sheet, most_cells: int) -> dict[str, object]:
    """The numbers of the filled rows, and for each column its texts and each row's choice."""
    numbers: list[int] = []
    columns: list[tuple[dict[str, int], list[int]]] = []
    rows = ((number, row) for number, row in sheet.rows if any(row))
    while batch := list(
        itertools.islice(rows, CELLS_AT_ONCE // (len(columns) or CELLS_AT_ONCE) + 1)
    ):
        across = list(itertools.zip_longest(*(row for _, row in batch), fillvalue=""))
        if (batch[-1][0] + 1) * max(len(across), len(columns)) > most_cells:
            raise MemoryError
        while len(columns) < len(across):
            columns.append((defaultdict(itertools.count(1).__next__, {"": 0}), [0] * len(numbers)))
        for place, (known, codes) in enumerate(columns):
            codes += map(
                known.__getitem__, across[place] if place < len(across) else [""] * len(batch)
            )
        numbers += (number for number, _ in batch)
    while columns and len(columns[-1][0]) == 1:
        columns.pop()
    merged: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for column, top, bottom in sorted(sheet.merged):
        if not merged[column] or top > merged[column][-1][1]:
            merged[column].append((top, bottom))
    texts = [(list(known), codes) for known, codes in columns]
    return {"name": sheet.name, "rows": numbers, "columns": texts, "merged": merged}


def cap_memory(limit: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # an abort must leave no grades on disk
        with suppress(ValueError):  # a lower cap is set already
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


if __name__ == "__main__":
    memory, most_cells = map(int, sys.argv[1:])
    cap_memory(memory)
    book: dict[str, object]
    try:
        book = {
            "sheets": [packed(sheet, most_cells) for sheet in sheets_in(sys.stdin.buffer.read())]
        }
    except MemoryError:
        raise
    except BaseException as error:  # a damaged file can raise anything, even Rust's panic
        book = {"error": str(error)[:200] or type(error).__name__}
    print(json.dumps(book, separators=(",", ":")))
