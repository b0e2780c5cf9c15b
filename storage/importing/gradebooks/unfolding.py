"""Any gradebook as a sheet with a row for each student and piece of work."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from storage.importing.columns.mapping import COURSE
from storage.importing.formats.sheets import Sheet
from storage.importing.gradebooks.scores import MAX_ITEMS, score_of
from storage.importing.gradebooks.table import Table, Unreadable, Work, top_rows
from storage.importing.headers import Headers
from storage.importing.options import Importing
from storage.importing.values import cells
from storage.importing.vocabulary import fold, meanings, shipped

_DONE = meanings(shipped("gradebooks")["done"])


@dataclass(frozen=True)
class Unfolded(Sheet):
    origin: str = ""  # the platform, if there is one
    unread: Sequence[str] = field(default_factory=list)
    hints: str = ""  # the file's name, titles and section names, which may name its course
    note: str = ""


def unfolded(sheet: Sheet, table: Table, importing: Importing) -> Unfolded:
    if not any(table.about.get(what) for what in ("student_id", "login", "email")):
        raise Unreadable(sheet.grid, "no_ids")
    read = [_in_points(each) for each in table.work]
    work = [each for each in read if each]
    unread = [
        *table.unread,
        *(w.name for w, kept in zip(table.work, read, strict=True) if not kept),
    ]
    if not 0 < len(work) <= MAX_ITEMS:
        raise Unreadable(sheet.grid, "too_many_items" if work else "no_items")
    rows, size = table.students.values(), len(table.students)
    student, item = np.tile(np.arange(size), len(work)), np.repeat(np.arange(len(work)), size)
    columns = {
        what: cells.coded([" ".join(row[p] for p in places).strip() for row in rows], student)
        for what, places in ({"student_id": (), "login": (), "name": ()} | {**table.about}).items()
    }
    maxima = ([w.max_score] * size if isinstance(w.max_score, str) else w.max_score for w in work)
    columns |= {
        "item": cells.coded(_told_apart([each.name for each in work]), item),
        "score": cells.column([text for each in work for text in each.scores]),
        "max_score": cells.column([text for own in maxima for text in own]),
        "weight": cells.coded([each.weight for each in work], item),
        "due": cells.coded([each.due for each in work], item),
        "released": cells.coded(["" if each.released else "no" for each in work], item),
    }
    body = pd.DataFrame(dict(enumerate(columns.values())))
    body.index = pd.Index(np.array([*table.students], dtype=int)[student])
    titled = sheet.context.get("term")
    terms = cells.distinct(titled) if titled is not None else []
    context = {"term": cells.constant(terms[0], body.index)} if len(terms) == 1 else {}
    skipped, overlong = Counter[str](), np.zeros(len(body), dtype=bool)
    tidy = Unfolded(sheet.grid, [*columns], body, context, skipped, overlong, table.origin, unread)
    return with_columns(tidy, {}, importing)


def with_columns(sheet: Sheet, given: Mapping[str, str], importing: Importing) -> Unfolded:
    """And with a term and a course, which stay blank for its students to tell."""
    fields = {*map(Headers(importing).field, sheet.names)}
    added = dict(given)
    if "term" not in fields:
        added["term"] = importing.term * ("term" not in sheet.context)
    if not fields & COURSE:
        added["course_id"] = importing.course
    body = sheet.body.iloc[:, : len(sheet.names)].copy()
    for value in added.values():
        body[body.shape[1]] = cells.constant(value, body.index).array
    grid, first = sheet.grid, min(body.index, default=0)
    titles = [
        cell for n, row in top_rows(grid, 1) if n <= first + 2 for cell in row if len(cell) < 200
    ]
    hints = " ".join([grid.file, grid.sheet, *titles])
    return replace(Unfolded(**vars(sheet)), names=[*sheet.names, *added], body=body, hints=hints)


def _in_points(work: Work) -> Work | None:
    """None for letters or words. A few unreadable cells among scores are faults, and stay."""
    counts = Counter(filter(None, work.scores))
    scores = {text: score_of(text) for text in counts}
    strange = {text for text, score in scores.items() if score is None}
    numbers = sum(
        counts[text] for text, score in scores.items() if score and score.text[-1:].isdecimal()
    )
    if strange and not numbers and all(fold(text) in _DONE for text in strange):
        ticks = [f"{_DONE[fold(text)]}%" if text in strange else text for text in work.scores]
        return replace(work, scores=ticks)
    return work if numbers >= sum(counts[text] for text in strange) else None


def _told_apart(names: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    apart = []
    for name in names:
        seen[name] += 1
        apart.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return apart
