"""The reach that a sync ends."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from storage.importing.merging.rules import Delta, Departures
from storage.importing.values import cells
from storage.tables import records as tables
from storage.tables.records import REACH, ids_in


def departures(delta: Delta) -> Departures:
    """Teachers whom a class no longer names. Rosters and offerings each hear of the other's."""
    left: dict[tuple[str, str, str | None], set[str]] = defaultdict(set)
    for old, new in _changed_rows(delta):
        is_handover = new["section"] == old["section"] if new else delta.table is tables.offerings
        if is_handover and (gone := _lost(old, new, "teacher_id")):
            for section in (old["section"], None):
                left[old["term"], old["course_id"], section] |= gone
    if left:
        names = ("term", "course_id", "section", "teacher_id")
        for term, course_id, named, staying in cells.combinations([delta.after[n] for n in names])[
            1
        ]:
            for section in (named, None):
                left.get((term, course_id, section), set()).difference_update(ids_in(staying))
    return {place: gone for place, gone in left.items() if gone}


def ended(delta: Delta) -> Iterator[dict[str, str]]:
    """Rows for `ended_reach`."""
    table = delta.table
    if table.name not in REACH and table is not tables.staff:
        return
    for old, new in _changed_rows(delta):
        gone = _lost(old, new, REACH[table.name]) if table.name in REACH else set()
        has_moved = table is tables.attempts and (
            not new or old["section"] not in ("", new["section"])
        )
        if has_moved or (table is tables.staff and not new):
            gone = {""}
        place = json.dumps({name: old[name] for name in table.key})
        entry = {"source": table.name, "place": place, "student_id": old.get("student_id", "")}
        yield from ({**entry, "staff_id": staff_id} for staff_id in sorted(gone))


def _lost(old: Mapping[str, str], new: Mapping[str, str] | None, column: str) -> set[str]:
    return set(ids_in(old[column]) - ids_in(new[column] if new else ""))


def _changed_rows(delta: Delta) -> Iterator[tuple[dict[Any, str], dict[Any, str] | None]]:
    """As they were and as they will be, if they give reach differently."""
    if delta.replaced.empty:
        return
    key = list(delta.table.key)
    said = [name for name in ("section", *REACH.values()) if name in delta.table.values]
    said = list(dict.fromkeys(said))
    old, new = (rows[key + said].astype(object) for rows in (delta.replaced, delta.written))
    unlike = old.merge(new, how="left", indicator=True)["_merge"].to_numpy() == "left_only"
    now = {tuple(r[n] for n in key): r for r in new.merge(old[unlike][key]).to_dict("records")}
    for row in old[unlike].to_dict("records"):
        yield row, now.get(tuple(row[name] for name in key))
