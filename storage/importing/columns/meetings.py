"""A section's meetings, which files spread over several columns and several rows."""

import re

import numpy as np
import pandas as pd

from storage.importing.values import cells

# Each holds one value, or one for each entry of the schedule, with ";" between.
OF_MEETINGS = ("schedule", "component", "weeks", "room")
PARTS = ("days", "start_time", "end_time", "periods")
DATES = ("start_date", "end_date")


def gather_meetings(frame: pd.DataFrame) -> None:
    """Whatever part of a time is given is kept, so that half of one shows as unread."""
    blank = cells.constant("", frame.index)
    if {*PARTS} & {*frame}:
        parts = [frame.pop(name) if name in frame else blank for name in ("schedule", *PARTS)]
        frame["schedule"] = cells.combine(parts, _schedule)
    if {*DATES} & {*frame}:
        parts = [frame.pop(name) if name in frame else blank for name in ("weeks", *DATES)]
        frame["weeks"] = cells.combine(parts, _weeks)


def _schedule(whole: str, days: str, start: str, end: str, periods: str) -> str:
    """Times come as 10:00, as a workbook's 10:00:00 or as 1000."""
    if whole:
        return f"{days} {whole}" if days and days not in whole and whole[0].isdigit() else whole
    ends = (re.sub(r"^(\d\d?):?(\d\d)(:00)?\b", r"\1:\2", time) for time in (start, end))
    time = "-".join(ends) if start != end else start and f"{start}-{end}"
    if not time and periods:
        time = periods if re.search("[节節]", periods) else f"第{periods}节"
    if re.fullmatch("[1-7]", days) and periods:
        days = f"周{days}"
    if not re.search(r"\d", time):  # a word such as TBA, in one column or both
        time = start or time or (days and "TBA")
    return f"{days} {time}".strip()


def _weeks(weeks: str, *dates: str) -> str:
    first, last = (date.removesuffix(" 00:00:00") for date in dates)
    return weeks or (f"{first} to {last}" if first and last else "")


def united_meetings(rows: pd.DataFrame, frame: pd.DataFrame, group: cells.Positions) -> None:
    """Gives `rows`, one for each group of `frame`, the meetings of all the group's rows."""
    shared = np.bincount(group)[group] > 1
    members: dict[int, set[tuple[str, ...]]] = {}
    written = (cells.texts(frame[name])[shared] for name in OF_MEETINGS)
    for number, *row in zip(group[shared].tolist(), *written, strict=True):
        if row[0] or row[1]:
            members.setdefault(number, set()).add(tuple(row))
    united = [_united(sorted(listed)) for listed in members.values()]
    for place, name in enumerate(OF_MEETINGS if members else ()):
        texts = cells.texts(rows[name])
        texts[list(members)] = [row[place] for row in united]
        rows[name] = cells.column(texts)


def _united(rows: list[tuple[str, ...]]) -> tuple[str, ...]:
    timed = {row[1] for row in rows if row[0]}
    rows = [row for row in rows if row[0] or row[1] not in timed]
    if len(rows) == 1:
        return rows[0]
    entries: dict[tuple[str, ...], None] = {}
    for schedule, *others in rows:
        times = [each.strip() for each in schedule.split(";")]
        lists = [[each.strip() for each in cell.split(";")] for cell in others]
        aligned = [
            each if len(each) == len(times) else [",".join(each)] * len(times) for each in lists
        ]
        entries |= dict.fromkeys(zip(times, *aligned, strict=True))
    schedules, *columns = zip(*entries, strict=True)
    return ";".join(schedules), *(";".join(c) if len({*c}) > 1 else c[0] for c in columns)
