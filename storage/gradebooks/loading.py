"""The gradebooks in force, as one frame with a row for each student and item."""

import json
from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime, time
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from storage.database import Store
from storage.gradebooks.versions import Course, Section, history, teachers_weights
from storage.importing.values import cells
from storage.tables.gradebooks import EXCUSED, SEPARATOR, SUBMITTED, gradebook_scores, gradebooks

IDS_AT_ONCE = 5000
ITEM_TYPES = {
    "term": object, "course_id": object, "section": object, "item": object, "position": int,
    "max_score": float, "weight": float, "due": float, "released": bool,
}  # fmt: skip


async def load(
    store: Store, courses: Collection[Course] | None = None, time_zone: str = "UTC"
) -> pd.DataFrame:
    """Columns: student_id, score (NaN if blank), mark ("", excused or submitted) and ITEM_TYPES.

    `weight` is the file's, else the teacher's. `due` is in seconds since the epoch, and a day
    without a time ends in `time_zone`. A student who is in several of a course's gradebooks, as
    after a change of section, is only in the newest. Hold the sync lock.
    """
    async with store.read() as connection:
        in_force = {v[0].id: at for at, v in (await history(connection, courses)).items()}
        weights = await teachers_weights(connection)
        listed, rows = await _fetch(connection, list(in_force))
    items: list[tuple[object, ...]] = []
    starts = {}
    for number, section in in_force.items():
        starts[number] = len(items)
        items += _items(section, listed[number], weights.get(section, {}), time_zone)
    newest = {(*in_force[row[0]][:2], row[1]): row for row in sorted(rows)}
    books, students, places, scores = list(zip(*newest.values(), strict=True)) or [()] * 4
    counts = np.array([text.count(SEPARATOR) + 1 for text in places], dtype=int)
    item = np.repeat(np.array([starts[number] for number in books], dtype=int), counts)
    item += cells.lookup(_split(places), int, int)
    written, words = _split(scores), (EXCUSED, SUBMITTED)
    of_items = pd.DataFrame(items, columns=list(ITEM_TYPES), dtype=object).astype(ITEM_TYPES)
    return (
        of_items.take(item)
        .reset_index(drop=True)
        .assign(
            student_id=pd.Series(np.repeat(np.array(students, dtype=object), counts), dtype=object),
            score=cells.lookup(written, lambda text: _number(text * (text not in words)), float),
            mark=pd.Series(
                cells.lookup(written, lambda text: text * (text in words), object), dtype=object
            ),
        )
    )


async def _fetch(
    connection: AsyncConnection, ids: Sequence[int]
) -> tuple[dict[int, list[list[str]]], list[tuple[int, str, str, str]]]:
    listed: dict[int, list[list[str]]] = {}
    rows = []
    for start in range(0, len(ids), IDS_AT_ONCE):
        some = ids[start : start + IDS_AT_ONCE]
        heads = select(gradebooks.c.id, gradebooks.c.listed).where(gradebooks.c.id.in_(some))
        listed |= {number: json.loads(text) for number, text in await connection.execute(heads)}
        theirs = select(gradebook_scores).where(gradebook_scores.c.gradebook.in_(some))
        rows += [(a, b, c, d) for a, b, c, d in await connection.execute(theirs)]
    return listed, rows


def _items(
    section: Section, listed: list[list[str]], weights: Mapping[str, float], time_zone: str
) -> list[tuple[object, ...]]:
    position = {name: place for place, name in enumerate(dict.fromkeys(row[0] for row in listed))}
    return [
        (
            *section,
            name,
            position[name],
            _number(most),
            float(weight) if weight else weights.get(name, np.nan),
            _moment(due, time_zone),
            released != "no",
        )
        for name, most, weight, due, released in listed
    ]


def _split(texts: Sequence[str]) -> pd.Series:
    return cells.column(SEPARATOR.join(texts).split(SEPARATOR) if texts else [])


def _number(text: str) -> float:
    return float(text) if text else np.nan


@cache
def _moment(due: str, time_zone: str) -> float:
    if not due:
        return np.nan
    end_of_day = time(23, 59, 59)
    when = (
        datetime.fromisoformat(due)
        if "T" in due
        else datetime.combine(date.fromisoformat(due), end_of_day)
    )
    return when.replace(tzinfo=when.tzinfo or ZoneInfo(time_zone)).timestamp()
