"""A teacher's own sheet: titles, headers, rows of maxima and weights, students and averages."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from storage.importing.formats.grid import Grid
from storage.importing.gradebooks.attendance import attendance, is_day, is_meeting
from storage.importing.gradebooks.scores import points, written
from storage.importing.gradebooks.table import (
    Row,
    Table,
    Unreadable,
    Work,
    column,
    identities,
    rows_of,
    top_rows,
)
from storage.importing.headers import OWN, Headers
from storage.importing.vocabulary import is_listed, plain

_N = r"(\d+(?:[.,]\d+)?)"
_WEIGHT = re.compile(rf"(?:weight:? ?|[权權]重:?|[占佔]比?)?{_N} ?%", re.IGNORECASE)
_MAXIMUM = re.compile(
    rf"(?:(?<!\d)/ ?|out of |max\.?:? ?|[满滿]分:?){_N}分?|{_N} ?(?:pts?\b\.?|points\b|marks\b|分)"
    rf"|(?<=[(\[])(\d*[05])(?=[)\]])",
    re.IGNORECASE,
)
_EMPTIED = re.compile(r"[(\[][ ,;]*[)\]]")
CARRIED = ("term", "year", "course_id", "course", "course_title")
IDS = ("student_id", "login", "email")


def own_table(grid: Grid, headers: Headers) -> Table:
    top, about = _header(grid, headers)
    rows = rows_of(grid)
    who = [place for what in (*IDS, "name") for place in about.get(what, ())]
    ids = [place for what in IDS for place in about.get(what, ())]
    said: dict[str, Row] = {}
    students: dict[int, Row] = {}
    for number, row in enumerate(rows):
        label = next(filter(None, row), "")
        has_id = any(re.search(r"\d|@", row[place]) for place in ids)
        kinds = (k for k in ("max_score", "weight", "due") if is_listed(label, k, "gradebooks"))
        if number != top and not has_id and (kind := next(kinds, "")):
            said[kind] = [cell * (cell != label) for cell in row]
        elif number == top + 1 and all(row[place] in ("", rows[top][place]) for place in who):
            said[_second_row(rows[top], row)] = row
        elif number > top and _is_student(row, rows[top], who, has_id):
            students[number] = row
    taken = {place for places in about.values() for place in places}
    work, meetings, unread = [], [], []
    for place, each in _columns(rows[top], said, students).items():
        if place in taken or _is_no_work(each.name, headers):
            continue
        if is_meeting(each.name, each.scores):
            meetings.append(each)
        elif is_listed(each.name, "lapses", "gradebooks"):
            unread.append(each.name)
        else:
            work.append(each)
    if meetings and (attended := attendance(meetings)):
        work.append(attended)
    elif meetings:
        unread += [each.name for each in meetings]
    return Table("", students, about, work, unread)


def _header(grid: Grid, headers: Headers) -> tuple[int, dict[str, list[int]]]:
    for number, row in top_rows(grid):
        row = [name * (not name.endswith((":", "："))) for name in row]
        about = identities(row)
        for place, name in enumerate(row):
            field, rank = headers.identify(name) or ("", 0)
            if field in CARRIED or (field in IDS and rank == OWN):
                about[field] = [place]
            elif field == "student_id" and place not in about.get("name", ()):
                about.setdefault(field, [place])
        if "student_id" not in about and "bare_id" in map(headers.field, row):
            about["student_id"] = [[*map(headers.field, row)].index("bare_id")]
        if about.keys() & {*IDS}:
            return number, about
    raise Unreadable(grid, "no_ids")


def _second_row(header: Row, row: Row) -> str:
    """What an unlabelled row below the header holds."""
    own = [
        (upper, cell) for upper, cell in zip(header, row, strict=True) if cell not in ("", upper)
    ]
    if all(upper and _WEIGHT.fullmatch(cell) for upper, cell in own):
        return "weight"
    are_maxima = all(upper and points(cell.lstrip("/")) is not None for upper, cell in own)
    return "max_score" if are_maxima else "names"


def _is_student(row: Row, header: Row, who: list[int], has_id: bool) -> bool:
    if has_id:
        return sum(map(bool, row)) > 1 or " " not in "".join(row)  # else a note with a date in it
    labels = [cell for cell in row[: max(who) + 1] if cell]
    is_summary = any(
        is_listed(c, "totals") or is_listed(c, "summaries", "gradebooks") for c in labels
    )
    is_named = any(row[place] and row[place] != header[place] for place in who)
    return is_named and not is_summary and sum(map(bool, row)) > 1


def _columns(header: Row, said: Mapping[str, Row], students: Mapping[int, Row]) -> dict[int, Work]:
    """A weight over a group of columns is shared among them."""
    lower, most, weights, due = (
        said.get(kind, [""] * len(header)) for kind in ("names", "max_score", "weight", "due")
    )
    groups = list(range(len(header)))
    for place in range(1, len(header)):
        if lower[place] and header[place] in ("", header[place - 1]):
            groups[place] = groups[place - 1]
    sizes, found = Counter(groups), {}
    for place, group in enumerate(groups):
        upper = _described(header[group])
        is_unit = lower[place] == header[place] or is_listed(lower[place], "units", "gradebooks")
        own = _described("" if is_unit else lower[place])
        shared = written(float(upper.weight) / sizes[group]) if upper.weight else ""
        if name := f"{upper.name} {own.name}".strip():
            found[place] = Work(
                name,
                column(students, place),
                most[place].lstrip("/") or own.max_score or upper.max_score,
                written(points(weights[place].rstrip("% "))) or own.weight or shared,
                due[place],
            )
    return found


def _described(header: str) -> Work:
    """From "Midterm (30%)" or "Quiz 1 /20"."""
    name, work = plain(header), Work(header, ())
    if is_day(name) and "%" not in name:  # 10/12 is a day
        return work
    if weight := _WEIGHT.search(name):
        name, work = name.replace(weight[0], ""), replace(work, weight=written(points(weight[1])))
    if most := _MAXIMUM.search(name):
        name = name[: most.start()] + name[most.end() :]
        work = replace(work, max_score=most[most.lastindex or 0])
    name = " ".join(_EMPTIED.sub("", name).split()).strip(" -:,")
    return replace(work, name=name) if weight or most else work


def _is_no_work(name: str, headers: Headers) -> bool:
    field, rank = headers.identify(name) or ("", 0)
    if rank == OWN:
        return field != "score"
    if is_listed(name, "not_work", "gradebooks") or is_listed(name, "totals", "gradebooks"):
        return True
    is_work = is_listed(name, "pieces_of_work", "gradebooks") or is_listed(
        name, "scores", "gradebooks"
    )
    return bool(field) and not is_work
