"""Sheets of workbooks, read in a process of their own.

A stray cell or a long text used again and again makes a small workbook fill any memory, and
the reader then aborts. So its memory is capped, and only that process ends.
"""

import json
import os
import re
import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd

from storage.errors import Refusal
from storage.importing.formats.files import MEGABYTE, check_rows
from storage.importing.formats.grid import Grid, check_shape, grid_of
from storage.importing.options import Importing
from storage.importing.values import cells

READER = (sys.executable, "-P", "-m", "storage.importing.formats.spreadsheets")
MEMORY_FOR_ANY, MEMORY_PER_BYTE = 300 * MEGABYTE, 200
SECONDS_FOR_ANY, SECONDS_PER_MEGABYTE = 120, 60
MAX_CELLS, BYTES_PER_CELL = 100_000_000, 32


def read_workbook(name: str, data: bytes, importing: Importing) -> list[Grid]:
    memory = MEMORY_FOR_ANY + MEMORY_PER_BYTE * len(data)
    spare = min(memory // BYTES_PER_CELL, MAX_CELLS)
    seconds = SECONDS_FOR_ANY + SECONDS_PER_MEGABYTE * len(data) // MEGABYTE
    try:
        reader = subprocess.run(
            [*READER, str(memory), str(spare)],
            input=data,
            capture_output=True,
            check=False,
            timeout=seconds,
            env=os.environ | {"RUST_BACKTRACE": "0"},  # with no memory left, printing one hangs
        )
    except subprocess.TimeoutExpired:
        raise Refusal(
            f"{name} was not read within the limit of {seconds:,} seconds. Export it as CSV."
        ) from None
    book = {} if reader.returncode else json.loads(reader.stdout)
    if "sheets" not in book:
        cause = reader.stderr.decode(errors="replace") + book.get("error", "")
        if cause and not re.search("(?i)memory|cell limit", cause):
            raise unopenable(name, cause.strip().splitlines()[-1])
        raise Refusal(
            f"{name} is past the limit for a workbook of its size: {spare:,} cells, empty ones "
            f"included, or {memory // MEGABYTE:,} MB of memory. Delete stray cells outside the "
            "table (Ctrl+End goes to the last) and columns of long text, or export it as CSV."
        )
    grids = []
    for sheet in book["sheets"]:
        height, width = max(sheet["rows"], default=-1) + 1, len(sheet["columns"])
        check_rows(name, len(sheet["rows"]), importing)
        check_shape(name, height, width, spare)
        spare -= height * width
        grids.append(_grid(name, sheet, height))
    return grids


def _grid(name: str, sheet: dict[str, Any], height: int) -> Grid:
    columns: list[pd.Series] = []
    rows = np.array(sheet["rows"], dtype=np.intp)
    for texts, used in sheet["columns"]:
        codes = np.zeros(height, dtype=np.int32)
        codes[rows] = used
        for top, bottom in sheet["merged"].get(str(len(columns)), ()):
            codes[top + 1 : bottom + 1] = codes[top : top + 1]
        columns.append(cells.coded(texts, codes))
    return grid_of(name, sheet["name"], columns)


def unopenable(name: str, cause: str) -> Refusal:
    return Refusal(
        f"{name} cannot be opened as a workbook or archive ({cause}). If it is cut short or has "
        "a password, export it again without one."
    )
