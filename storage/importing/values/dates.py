"""Dates as people write them, and terms from the dates of exams."""

import re
from collections.abc import Sequence

import pandas as pd

from storage.importing.options import Importing
from storage.importing.values import cells

_TIME = r"(?:[ T][\d:.]+(?: ?[AaPp][Mm])?)?"
_PLAIN = (
    re.compile(rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.]\d\d?{_TIME}"),
    re.compile(rf"\d\d?\.(?P<month>\d\d?)\.(?P<year>\d{{4}}){_TIME}"),
)
# 01/02/2024 is January to some and February to others.
EITHER_ORDER = re.compile(rf"(\d\d?)[-/](\d\d?)[-/](\d{{4}}){_TIME}")
_WHOLE_DATE = re.compile(
    r"^\d{4}[-/.]\d\d?[-/.]\d|([A-Za-z]{3,}\.? \d\d?,?|\b\d\d?[- ][A-Za-z]{3,})[- ]\d{4}"
)


def terms_of_dates(column: pd.Series, importing: Importing) -> pd.Series:
    """What is no date, or cannot be placed, stays as it is."""
    if not importing.term_months:
        return column
    order = importing.date_order or order_shown(cells.distinct(column))

    def term(text: str) -> str:
        year = month = 0
        if date := next(filter(None, (form.fullmatch(text) for form in _PLAIN)), None):
            year, month = int(date["year"]), int(date["month"])
        elif order and (date := EITHER_ORDER.fullmatch(text)):
            year, month = int(date[3]), int(date[2 if order == "day_first" else 1])
        return _term_in(year, month, importing.term_months) if 1 <= month <= 12 else text

    return cells.recode(column, term)


def moment_of(text: str, order: str = "") -> str:
    """In ISO form, with the time if it has one. Blank for what is no date, or may be two."""
    if re.fullmatch(r"[3-6]\d{4}(\.\d+)?", text):  # a spreadsheet's count of days
        text = str((pd.Timestamp("1899-12-30") + pd.Timedelta(days=float(text))).round("min"))
    text = re.sub("[年月]", "-", text).replace("日", " ").strip()
    if date := re.match(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})", text):
        order = "day_first" if date[2] == "." or date[1] == date[3] else order
        day, month = (date[1], date[3]) if order == "day_first" else (date[3], date[1])
        text = f"{date[4]}-{month}-{day}{text[date.end() :]}" if order else ""
    if not _WHOLE_DATE.search(text):
        return ""
    try:
        when = pd.Timestamp(text)
    except ValueError:
        return ""
    # A spreadsheet gives a plain day the time 00:00.
    return str(when.date() if when == when.normalize() and not when.tz else when.isoformat())


def order_shown(texts: Sequence[str]) -> str:
    """A number above 12 is a day. A column that shows both orders shows none."""
    dates = [*filter(None, map(EITHER_ORDER.fullmatch, texts))]
    shown = [
        order
        for order, day in (("day_first", 1), ("month_first", 2))
        if any(int(date[day]) > 12 for date in dates)
    ]
    return shown[0] if len(shown) == 1 else ""


def _term_in(year: int, month: int, months: Sequence[int]) -> str:
    year, into_year = divmod(year * 12 + month - months[0], 12)
    return f"{year}-{sum((first - months[0]) % 12 <= into_year for first in months)}"
