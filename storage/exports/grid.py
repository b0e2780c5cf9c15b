"""A sheet of cells, whatever kind of file it came from."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from storage.errors import Refusal
from storage.exports import cells

MAX_COLUMNS = 5000
MAX_CELLS = 500_000_000

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
)
# How spreadsheets are told to leave a cell alone: '007 and ="007".
_GUARDED = re.compile(r"""=\s*"([^"]*)"|['’](?=[\d=+\-@]|\w*\d\w*$)(.*?)'?""")


@dataclass(frozen=True)
class Grid:
    """`cells` has columns and rows numbered from 0, as the sheet has them."""

    file: str
    sheet: str
    cells: pd.DataFrame

    @property
    def source(self) -> str:
        return f'{self.file}, sheet "{self.sheet}"' if self.sheet else self.file


def tidy_cell(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())
    guarded = _GUARDED.fullmatch(text)
    return (guarded[1] or guarded[2] or "").strip() if guarded else text


def grid_of(file: str, sheet: str, columns: Sequence[pd.Series]) -> Grid:
    tidied = {place: cells.recode(column, tidy_cell) for place, column in enumerate(columns)}
    return Grid(file, sheet, pd.DataFrame(tidied))


def grid_of_rows(file: str, sheet: str, rows: Sequence[Sequence[str]]) -> Grid:
    check_shape(file, len(rows), max(map(len, rows), default=0))
    return grid_of(file, sheet, [*map(cells.column, itertools.zip_longest(*rows, fillvalue=""))])


def check_shape(file: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise Refusal(
            f"{file} spans {rows:,} rows and {columns:,} columns, past the limit of "
            f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. Delete stray cells outside the table."
        )
