"""A cell's value as the text that its reader sees."""

import datetime
import re
from collections.abc import Iterable
from typing import NamedTuple

EXACT_DIGITS = 15  # a spreadsheet rounds longer numbers
UNCOMPUTED = "#UNCOMPUTED!"  # stands for a formula that was saved without its result

_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')


class Sheet(NamedTuple):
    name: str
    rows: Iterable[tuple[int, list[str]]]  # each with its number, from 0
    merged: list[tuple[int, int, int]]  # column, top and bottom; whole once the rows are read


def is_percent(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def number_text(number: float, as_percent: bool = False) -> str:
    if as_percent:
        return f"{number * 100:.12g}%"
    return f"{number:.5E}" if abs(number) >= 10**EXACT_DIGITS else f"{number:.{EXACT_DIGITS}g}"


def date_text(moment: datetime.datetime | str) -> str:
    return re.sub(r" 00:00:00(\.0+)?$", "", str(moment).replace("T", " "))
