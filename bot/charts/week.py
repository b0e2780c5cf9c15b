"""A week of classes: days across and time downwards, with a legend that names each in full."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bot.charts import style
from bot.charts.sheet import LEFT, RIGHT, WORD, Sheet, linear, new_sheet
from engine.planning.timetable.meetings import Meeting

# Pale enough for dark text. Each class also bears its course's number, so colour is never needed.
FILLS = ("#b3d7ec", "#fbd9b5", "#bfe6d3", "#ecc9de", "#f5eeaa", "#d3cdf0", "#d9dee5", "#f6c1b8")
WORKING_DAYS = 5
SCALE_WIDTH = 22
ROW = 36  # an hour, or a period
SIZE, LINE = 11, 13
# Where a letter stands among the numbered periods. Any other letter is in the evening.
LETTERED = {"M": 0.5, "N": 4.5}


class Entry(NamedTuple):
    name: str
    meetings: Sequence[Meeting]  # with none, it is only in the legend
    detail: str = ""  # under its name in the legend: sections, times, rooms


class _Block(NamedTuple):
    day: int
    start: float  # in rows
    end: float
    entry: int


def week_picture(
    title: str, note: str, entries: Sequence[Entry], day_names: Sequence[str], font: str = ""
) -> bytes:
    """Clock times and periods cannot be laid over each other, so each kind gets a grid."""
    meetings = [(place, m) for place, entry in enumerate(entries) for m in entry.meetings]
    days = sorted({*range(WORKING_DAYS), *(meeting.day for _place, meeting in meetings)})
    with new_sheet(font) as sheet:
        sheet.heading(title, note)
        for rows, blocks in (_by_clock(meetings), _by_period(meetings)):
            if blocks:
                _grid(sheet, {day: day_names[day] for day in days}, rows, blocks, entries)
        for place, entry in enumerate(entries):
            _legend(sheet, place, entry)
        return sheet.png()


def _by_clock(meetings: list[tuple[int, Meeting]]) -> tuple[list[str], list[_Block]]:
    timed = [(m.day, m.clock[0] / 60, m.clock[1] / 60, place) for place, m in meetings if m.clock]
    first = math.floor(min((start for _day, start, _end, _place in timed), default=0))
    last = math.ceil(max((end for _day, _start, end, _place in timed), default=0))
    blocks = [_Block(day, start - first, end - first, place) for day, start, end, place in timed]
    return [f"{hour:02}" for hour in range(first, last)], blocks


def _by_period(meetings: list[tuple[int, Meeting]]) -> tuple[list[str], list[_Block]]:
    used = {period for _place, meeting in meetings for period in meeting.periods}
    last = max((int(period) for period in used if period.isdecimal()), default=0)
    rows = sorted(
        used | {*map(str, range(1, last))},
        key=lambda p: (int(p) if p.isdecimal() else LETTERED.get(p, math.inf), p),
    )
    blocks: list[_Block] = []
    for place, meeting in meetings:
        for row in sorted(map(rows.index, meeting.periods)):
            before = blocks[-1] if blocks else None
            if before and (before.day, before.end, before.entry) == (meeting.day, row, place):
                blocks[-1] = before._replace(end=row + 1)
            else:
                blocks.append(_Block(meeting.day, row, row + 1, place))
    return rows, blocks


def _grid(
    sheet: Sheet,
    days: dict[int, str],
    rows: list[str],
    blocks: list[_Block],
    entries: Sequence[Entry],
) -> None:
    left, top = LEFT + SCALE_WIDTH, sheet.y + 20
    width, bottom = (RIGHT - left) / len(days), top + ROW * len(rows)
    height = linear(0, len(rows), top, bottom)
    for row in range(len(rows) + 1):
        sheet.line([LEFT, RIGHT], [height(row)] * 2, style.RULE, linewidth=0.6, zorder=0.8)
    for row, label in enumerate(rows):
        sheet.text(LEFT, height(row) + 9, label, 12, style.MUTED)
    for column, (day, name) in enumerate(days.items()):
        x = left + column * width
        sheet.text(x + width / 2, top - 11, name, 13, align="center", room=width)
        sheet.line([x, x], [top, bottom], style.RULE, linewidth=0.6, zorder=0.8)
        for block, lane, lanes in _side_by_side({each for each in blocks if each.day == day}):
            start, room = x + lane * width / lanes + 1, width / lanes - 2
            upper, lower = height(block.start) + 1, height(block.end) - 1
            sheet.box(start, upper, start + room, lower, FILLS[block.entry % len(FILLS)])
            most = max(int((lower - upper - 1) // LINE), 1)
            wrapped = _label(sheet, block.entry + 1, entries[block.entry].name, room - 4, most)
            for line, text in enumerate(wrapped):
                sheet.text(start + 2, upper + 8 + line * LINE, text, SIZE)
    sheet.y = bottom + 12


def _side_by_side(blocks: set[_Block]) -> list[tuple[_Block, int, int]]:
    """Each with its lane, and the number of lanes among the blocks that it overlaps."""
    groups: list[list[list[_Block]]] = []
    for block in sorted(blocks):
        if not groups or all(lane[-1].end <= block.start for lane in groups[-1]):
            groups.append([])
        if free := next((lane for lane in groups[-1] if lane[-1].end <= block.start), None):
            free.append(block)
        else:
            groups[-1].append([block])
    return [
        (block, place, len(lanes))
        for lanes in groups
        for place, lane in enumerate(lanes)
        for block in lane
    ]


def _label(sheet: Sheet, number: int, name: str, room: float, most: int) -> list[str]:
    if room < 3 * SIZE:
        return [str(number)]
    lines = _wrapped(sheet, f"{number} {name}", SIZE, room, math.inf)
    if len(lines) > most:
        lines = _wrapped(sheet, f"{number} {name}", SIZE, room, most)
        if lines[0] == str(number):  # a whole line is too much to spend on it
            rest = _wrapped(sheet, name, SIZE, room, most)
            return [sheet.shortened(f"{number} {rest[0]}", SIZE, room), *rest[1:]]
    return lines


def _wrapped(sheet: Sheet, text: str, size: float, room: float, most: float) -> list[str]:
    lines: list[str] = []
    for word in WORD.findall(text):
        if lines and (len(lines) >= most or sheet.width((lines[-1] + word).strip(), size) <= room):
            lines[-1] += word
        else:
            lines.append(word)
    return [sheet.shortened(line, size, room) for line in lines]


def _legend(sheet: Sheet, place: int, entry: Entry) -> None:
    left = LEFT + 28
    sheet.box(LEFT, sheet.y, LEFT + 20, sheet.y + 18, FILLS[place % len(FILLS)])
    sheet.text(LEFT + 10, sheet.y + 9, str(place + 1), 12, align="center")
    sheet.text(left, sheet.y + 9, entry.name, room=RIGHT - left)
    sheet.y += 18
    for line in _wrapped(sheet, entry.detail, 12, RIGHT - left, 3):
        sheet.text(left, sheet.y + 8, line, 12, style.MUTED)
        sheet.y += 16
    sheet.y += 6
