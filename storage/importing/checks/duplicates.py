"""Rows of one sync that have the same key: repeats, further sittings or contradictions."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from storage.importing.columns.meetings import united_meetings
from storage.importing.values import cells
from storage.importing.values.results import Grader
from storage.tables.records import RecordTable

ENROLMENT = ["term", "student_id", "course_id"]
LISTS = ("teacher_id", "advisor_id")
STRENGTH = {"pending": 0, "awaited": 1, "no_result": 2}
RESULT = 3


@dataclass(frozen=True)
class Collapsed:
    rows: pd.DataFrame  # one per key, sorted, without the contradicted
    repeated: cells.Mask
    contradicted: cells.Mask
    group: cells.Positions


def collapse(
    frame: pd.DataFrame, table: RecordTable, strict: Collection[str], keep_last: bool
) -> Collapsed:
    """Blanks give way and lists unite. Other differences contradict if the column is strict."""
    group, first = cells.groups([frame[name] for name in table.key])
    rows = frame[list(table.columns)].iloc[first].reset_index(drop=True)
    contradicted = np.zeros(len(first), dtype=bool)
    for name in table.values if len(first) < len(frame) else ():
        given = cells.filled(frame[name])
        if not given.any():
            continue
        codes = cells.codes(frame[name]).astype(np.intp)
        chosen = _greatest(group, codes)
        differs = np.bincount(group, weights=given & (codes != chosen[group])) > 0
        if keep_last:
            chosen = codes[_greatest(group, np.where(given, np.arange(len(frame)), first[group]))]
        rows[name] = cells.coded(cells.categories(frame[name]), chosen)
        if name in (*LISTS, "section") and differs.any():
            rows[name] = _united(rows[name], frame[name], group, differs)
        elif name in strict and not keep_last:
            contradicted |= differs
    if "schedule" in table.values:
        united_meetings(rows, frame, group)
    if "result" in frame:
        result = cells.codes(frame["result"])
        contradicted |= np.bincount(group, weights=result != result[first][group]) > 0
    repeated = (np.arange(len(frame)) != first[group]) & ~contradicted[group]
    return Collapsed(rows[~contradicted], repeated, contradicted[group], group)


def number_attempts(frame: pd.DataFrame, grader: Grader, duplicates: str) -> pd.DataFrame:
    """Gives each row its attempt, and rows of one attempt the grade that stands.

    Rows that contradict each other keep their own, and differ in a new column, `result`.
    """
    pair, pairs = cells.combinations([frame["grade"], frame["status"]])
    results = [grader.read(*written) for written in pairs]
    is_resit = np.array([result.sitting == "resit" for result in results], dtype=bool)[pair]
    usual = cells.coded(["1", "2"], is_resit.astype(np.int8))
    frame["attempt"] = cells.choose(cells.filled(frame["attempt"]), frame["attempt"], usual)
    group, first = cells.groups([frame[name] for name in (*ENROLMENT, "attempt")])
    if len(first) == len(frame):
        return frame
    gist = [(r.outcome, repr(r.mark), r.earns_credit, r.averaged) for r in results]
    meaning = pd.factorize(pd.Series(gist, dtype=object), sort=True)[0][pair]
    strength = np.array([STRENGTH.get(result.outcome, RESULT) for result in results])[pair]
    # A voided row or a marked retake beside another result is an attempt of its own.
    lateness = np.array([(r.sitting == "retake") + 2 * (r.outcome == "void") for r in results])
    tries = cells.lookup(frame["try_number"], _ordinal, int)
    order = (lateness[pair] * 100 + tries) * len(frame)
    if duplicates == "resits":
        order += (
            pd.Series(np.arange(len(frame))).groupby([group, meaning]).transform("min").to_numpy()
        )
    frame["attempt"] = _renumbered(frame, group, order, strength == RESULT)
    return _agreed(frame, meaning, strength, duplicates == "last")


def _ordinal(text: str) -> int:
    """A column's categories also hold its header and the values of rows set aside."""
    return int(text) if text.isdecimal() and len(text) < 3 else 0


def _renumbered(
    frame: pd.DataFrame, group: cells.Positions, order: cells.Positions, is_result: cells.Mask
) -> pd.Series:
    earliest = -_greatest(group, np.where(is_result, -order, np.iinfo(np.intp).min + 1))
    later = is_result & (order > earliest[group])
    if not later.any():
        return frame["attempt"]
    enrolment, _ = cells.groups([frame[name] for name in ENROLMENT])
    attempt = cells.lookup(frame["attempt"], _ordinal, int)
    turn = pd.Series(order[later] * 100 + attempt[later]).groupby(enrolment[later]).rank("dense")
    attempt[later] = _greatest(enrolment, attempt)[enrolment[later]] + turn.to_numpy(dtype=int)
    return cells.coded([str(n) for n in range(attempt.max() + 1)], attempt)


def _agreed(
    frame: pd.DataFrame, meaning: cells.Positions, strength: cells.Positions, keep_last: bool
) -> pd.DataFrame:
    group, _ = cells.groups([frame[name] for name in (*ENROLMENT, "attempt")])
    strongest = strength == _greatest(group, strength)[group]
    # Of equal spellings, such as 80 and 80.0, the same one stands whatever the rows' order.
    spelling = (
        0 if keep_last else cells.groups([frame[n] for n in ("grade", "status", "credits")])[0]
    )
    merit = np.where(strongest, spelling * len(frame) + np.arange(len(frame)), -1)
    winner = (_greatest(group, merit) % len(frame))[group]
    rivals = strongest & (strength == RESULT) & (not keep_last)
    for name, own in (
        ("grade", rivals & (meaning != meaning[winner])),
        ("status", rivals & (meaning != meaning[winner])),
        ("credits", rivals | ~cells.filled(frame["credits"])[winner]),
    ):
        frame[name] = frame[name].iloc[np.where(own, np.arange(len(frame)), winner)].array
    frame["result"] = cells.combine([frame["grade"], frame["status"]], "{}|{}".format)
    return frame


def _greatest(group: cells.Positions, values: cells.Positions) -> cells.Positions:
    greatest = np.full(group.max(initial=-1) + 1, np.iinfo(np.intp).min, dtype=np.intp)
    np.maximum.at(greatest, group, values)
    return greatest


def _united(
    chosen: pd.Series, column: pd.Series, group: cells.Positions, differs: cells.Mask
) -> pd.Series:
    members: dict[int, set[str]] = {}
    affected = differs[group]
    for number, text in zip(group[affected].tolist(), cells.texts(column)[affected], strict=True):
        members.setdefault(number, set()).update(filter(None, map(str.strip, text.split(";"))))
    texts = cells.texts(chosen)
    texts[list(members)] = [";".join(sorted(listed)) for listed in members.values()]
    return cells.column(texts)
