"""A row for each student and piece of work. Gradebooks of other layouts are brought to this one."""

from functools import partial

import numpy as np
import pandas as pd

from storage.importing.columns.layout import Clues, Layout
from storage.importing.columns.mapping import COURSE
from storage.importing.file_kinds.kind import ACCOUNTS, FileKind, Reading
from storage.importing.formats.sheets import Sheet
from storage.importing.gradebooks.scores import on_scale, points, score_of, ungrouping, written
from storage.importing.gradebooks.signs import names_items, reshaped
from storage.importing.gradebooks.unfolding import Unfolded
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.dates import moment_of, order_shown
from storage.importing.values.results import Fault, Grader
from storage.importing.vocabulary import fold, is_listed, plain, value_words

MAX_NAME_LENGTH = 300


def _fits(clues: Clues) -> bool:
    """A file of results may have a column in which every row says "Final"."""
    fields, sheet = clues.fields, clues.sheet
    if not {"item", "score"} <= fields.keys():
        return False
    item, score = fields["item"][0], fields["score"][0]
    return (fold(sheet.names[item]), fold(sheet.names[score])) == ("item", "score") or names_items(
        sheet, item
    )


def _finish(part: Part, sheet: Sheet, layout: Layout, importing: Importing) -> None:
    amounts = [name for name in ("score", "max_score") if name in part.frame]
    ungrouped = ungrouping([text for name in amounts for text in cells.distinct(part.frame[name])])
    for name in amounts:
        part.frame[name] = cells.recode(part.frame[name], ungrouped)
    if isinstance(sheet, Unfolded):
        part.label = f"{sheet.origin} gradebook".strip()
        part.unit, part.origin, part.hints = "scores", sheet.origin, sheet.hints
        part.unread += sheet.unread
        part.notes += filter(None, [sheet.note])


def _amount(text: str) -> str:
    return written(points(plain(text).removesuffix("%").strip())) or text


def _check_amount(field: str, importing: Importing, text: str) -> Fault | None:
    if (value := points(text)) is not None and value >= 0:
        return None
    return Fault(f"{field} is not a number from 0", text, "Correct it, or leave it blank")


def _check_released(importing: Importing, text: str) -> Fault | None:
    return None if text in ("yes", "no") else Fault("released is not yes or no", text, "Correct it")


def _check_item(importing: Importing, text: str) -> Fault | None:
    fault = Fault(f"item is longer than {MAX_NAME_LENGTH} characters", "", "Shorten it")
    return fault if len(text) > MAX_NAME_LENGTH else None


def _check_rows(part: Part, importing: Importing, grader: Grader) -> None:
    whole = part.frame
    for name in ("max_score", "due", "section"):
        if name not in whole:
            whole[name] = cells.constant("", whole.index)
    part.skip(cells.where(whole["item"], lambda t: is_listed(t, "totals", "gradebooks")), "totals")
    _check_keys(part)
    remedy = "Write a number, EX for excused work, or nothing"
    part.reject_values(
        part.frame["score"],
        lambda text: None if score_of(text) else Fault("an unreadable score", text, remedy),
    )
    _read_dates(part, importing)
    _read_scores(part.frame)
    _check_repeats(part)
    _set_aside_whole(part)


def _check_keys(part: Part) -> None:
    """A term or course that no row names is told by the students."""
    for name in (
        "term",
        "course_id",
        *["student_id"] * part.frame.columns.intersection(ACCOUNTS).empty,
    ):
        if (given := cells.filled(part.frame[name])).any() or name == "student_id":
            part.reject(~given, Fault(f"no {name}", "", "Fill it in, or delete the row"))


def _read_dates(part: Part, importing: Importing) -> None:
    order = importing.date_order or order_shown(cells.distinct(part.frame["due"]))
    remedy = (
        "Write it like 2026-10-31 or 2026-10-31 17:00; for dates like 01/02/2026, add "
        '`date_order = "day_first"` or "month_first" under [exports]'
    )
    fault = partial(Fault, "an unreadable due date", remedy=remedy)
    part.frame["due"] = cells.recode(part.frame["due"], lambda text: moment_of(text, order) or text)
    part.reject_values(part.frame["due"], lambda text: None if moment_of(text) else fault(text))


def _read_scores(frame: pd.DataFrame) -> None:
    """Work that is out of 0 has no maximum, and counts only if it is given a weight."""
    is_pointless = cells.where(frame["max_score"], "0".__eq__)
    if is_pointless.any():
        blank, zero = (cells.constant(text, frame.index) for text in ("", "0"))
        weights = frame.get("weight", blank)
        frame["weight"] = cells.choose(is_pointless & ~cells.filled(weights), zero, weights)
        frame["max_score"] = cells.choose(is_pointless, blank, frame["max_score"])
    group, pairs = cells.combinations([frame["score"], frame["max_score"]])
    read = [on_scale(score, most) for text, most in pairs if (score := score_of(text))]
    frame["score"] = cells.coded([score.text for score in read], group, frame.index)
    frame["max_score"] = cells.coded([score.out_of for score in read], group, frame.index)


def _check_repeats(part: Part) -> None:
    frame = part.frame
    group, first = cells.groups([frame[name] for name in _KEY if name in frame])
    scores = cells.codes(frame["score"])
    remedy = "Keep one of them, or give each piece of work a name of its own"
    differs = cells.any_in_group(group, scores != scores[first][group])
    part.reject(differs, Fault("different scores for one student and item", "", remedy))
    part.skip((first[group] != np.arange(len(frame)))[~differs], "repeated rows")


def _set_aside_whole(part: Part) -> None:
    """A gradebook replaces the one before, and a score left out of it would be missing work."""
    if part.faulty and part.shaped is not None:
        course, _ = cells.groups([part.shaped["term"], part.shaped["course_id"]])
        spoilt = cells.any_in_group(course, part.shaped.index.isin(list(part.faulty)))
        part.reject(
            part.frame.index.isin(part.shaped.index[spoilt]),
            Fault("the rest of those courses' gradebooks", "", "A gradebook is taken whole"),
        )


_KEY = ("term", "course_id", "student_id", *ACCOUNTS, "name", "item")
_CLASS = ("term", "year", *sorted(COURSE), "section")
KIND = FileKind(
    name="coursework",
    sample="student_id,term,course_id,item,score\nS1,2025-1,CS101,Quiz 1,8\n",
    needs=("student_id", "term", "course_id", "item", "score"),
    optional=(*_CLASS, *ACCOUNTS, "name", "max_score", "weight", "due", "released"),
    may_be_blank=("student_id", "term", "course_id", "score"),
    readings={
        "item": Reading(check=_check_item),
        "max_score": Reading(_amount, partial(_check_amount, "max_score")),
        "weight": Reading(_amount, partial(_check_amount, "weight")),
        "due": Reading(),
        "released": Reading(lambda t: value_words("answers").get(fold(t), t), _check_released),
    },
    from_context=_CLASS,
    reshape=reshaped,
    fits=_fits,
    finish=_finish,
    holds_coursework=True,
    check_rows=_check_rows,
    tables={},
)
