"""A sheet of cells, whatever kind of file it came from."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from storage.errors import Refusal
from storage.importing.values import cells

MAX_COLUMNS = 5000
MAX_CELL_LENGTH = 1_000_000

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
    within: str = ""  # the archive and folder that hold the file, like `all.zip/2025/`

    @property
    def source(self) -> str:
        return self.within + self.file + (f', sheet "{self.sheet}"' if self.sheet else "")


def tidy_cell(text: str) -> str:
    if text.isascii() and text.isalnum():
        return text
    text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())
    guarded = _GUARDED.fullmatch(text)
    return (guarded[1] or guarded[2] or "").strip() if guarded else text


def grid_of(file: str, sheet: str, columns: Sequence[pd.Series]) -> Grid:
    if any(len(max(cells.categories(c), key=len, default="")) > MAX_CELL_LENGTH for c in columns):
        raise overlong(file)
    tidied = {place: cells.recode(column, tidy_cell) for place, column in enumerate(columns)}
    return Grid(file, sheet, pd.DataFrame(tidied))


def overlong(file: str) -> Refusal:
    return Refusal(
        f"{file} has a cell or line past the limit of {MAX_CELL_LENGTH:,} characters. "
        "Export it without attachments or long texts."
    )


def check_shape(file: str, rows: int, columns: int, most: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > most:
        raise Refusal(
            f"{file} spans {rows:,} rows and {columns:,} columns, past the limit of "
            f"{MAX_COLUMNS:,} columns or {most:,} cells for this file. "
            "Delete stray cells outside the table."
        )
