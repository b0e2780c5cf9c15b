"""Sheets with a row per student and repeated columns: Course 1, Grade 1, Course 2, Grade 2…"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from storage.importing.columns.mapping import COURSE
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import OWN, Headers, bare
from storage.importing.values import cells
from storage.importing.vocabulary import is_blank, number, plain

_NUMBERED = re.compile(r"(\D*?)[\s_.#(-]*(\d{1,2})\)?(\D*)")

Groups = dict[int, dict[str, int]]  # by a group's number, the place of each of its columns


def unstacked(sheet: Sheet, headers: Headers) -> Sheet:
    """A row for each group that is filled in. Any other sheet stays as it is."""
    groups, stems = _groups(sheet, headers)
    if not _are_courses(sheet, groups, stems, headers):
        return sheet
    body, grouped = sheet.body, {place for group in groups.values() for place in group.values()}
    shared = [place for place in range(len(sheet.names)) if place not in grouped]
    pieces, rows = [], []
    for group in groups.values():
        used = np.logical_or.reduce([~cells.where(body[p], is_blank) for p in group.values()])
        pieces.append(pd.DataFrame({stem: body[place][used] for stem, place in group.items()}))
        rows.append(np.flatnonzero(used))
    order = np.argsort(np.concatenate(rows), kind="stable")
    origin, own = np.concatenate(rows)[order], cells.stack(pieces, stems).iloc[order]
    columns = [*(body[place].iloc[origin] for place in shared), *(own[stem] for stem in stems)]
    return replace(
        sheet,
        names=[*(sheet.names[place] for place in shared), *stems.values()],
        body=pd.DataFrame({p: c.array for p, c in enumerate(columns)}, body.index[origin]),
        context={field: said.iloc[origin] for field, said in sheet.context.items()},
        skipped=sheet.skipped + Counter({"without a course": len(body) - len(np.unique(origin))}),
        overlong=sheet.overlong[origin],
    )


def _groups(sheet: Sheet, headers: Headers) -> tuple[Groups, dict[str, str]]:
    """Also each repeated column's name without its number. A bare name may be the first."""
    found: dict[str, list[tuple[int | None, int]]] = {}
    stems: dict[str, str] = {}
    for place, name in enumerate(sheet.names):
        numbered = _NUMBERED.fullmatch(plain(name))
        if numbered and (headers.identify(name) or ("", 0))[1] == OWN:
            continue
        stem = f"{numbered[1]}{numbered[3]}".strip(" _") if numbered else name
        stems.setdefault(bare(stem), stem)
        found.setdefault(bare(stem), []).append((int(numbered[2]) if numbered else None, place))
    groups: Groups = {}
    repeated = {stem: places for stem, places in found.items() if stem and len(places) > 1}
    for stem, places in repeated.items():
        numbers = [n for n, _ in places if n is not None]
        if len({*numbers}) < len(places):
            numbers = [*range(1, len(places) + 1)]
        for group, (_, place) in zip(numbers, places, strict=True):
            groups.setdefault(group, {})[stem] = place
    return groups, {stem: stems[stem] for stem in repeated}


def _are_courses(sheet: Sheet, groups: Groups, stems: dict[str, str], headers: Headers) -> bool:
    """Not two titles of one course, a column that a query gave twice, or marks under "Module 1"."""
    courses = [stem for stem, name in stems.items() if headers.field(name) in COURSE]
    grouped = {place for group in groups.values() for place in group.values()}
    shared = {headers.field(name) for p, name in enumerate(sheet.names) if p not in grouped}
    repeated = {*map(headers.field, stems.values())}
    if not courses or shared & COURSE or ("grade" in shared and "grade" not in repeated):
        return False
    columns = [sheet.body[group[courses[0]]] for group in groups.values() if courses[0] in group]
    if len(sheet.body) and (cells.texts(columns[0]) == cells.texts(columns[1])).all():
        return False
    values = [text for text in cells.distinct(columns[0]) if not is_blank(text)]
    are_names = any(len(text) > 2 and (number(text) or 101) > 100 for text in values)
    return "grade" in repeated or (are_names and bool(shared & {"student_id", "bare_id"}))
