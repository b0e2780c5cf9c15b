"""Drops so large, or so placed, that the file is more likely partial or cut than right."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from storage.importing.values import cells

# With fewer, ordinary drops would look like these by chance.
MANY = 10
SEVERAL = 3
# Of the enrolments in the classes that a file lists.
USUAL_DROPS = 0.2


def mass_drops(
    name: str, rows: pd.DataFrame, stored: cells.Mask, droppable: cells.Mask, lost: cells.Mask
) -> Iterator[str]:
    """`lost` are the rows that a full sync drops, or takes reach from, for being absent."""
    for term, own in _by_term(rows):
        count, held = int((lost & own).sum()), int((stored & own).sum())
        of_open = (lost & droppable & own).sum()
        if (count > 1 and 2 * count > held) or (
            of_open >= MANY and 2 * of_open > (droppable & own).sum()
        ):
            what = {"attempts": "enrolments"}.get(name, name)
            yield (
                f"The files are declared complete, but lack {count:,} of the {held:,} stored "
                f"{what}{term and f' of {term}'}, which would be dropped or put out of reach."
            )


def cut_short(
    rows: pd.DataFrame, given: cells.Mask, droppable: cells.Mask, dropped: cells.Mask
) -> Iterator[str]:
    """A sorted file that breaks off lacks just the rows that sort after its last."""
    are_enrolments = "student_id" in rows
    for term, own in _by_term(rows) if dropped.any() else ():
        gone, listed = dropped & own, given & own
        if not gone.any():
            continue
        if are_enrolments:
            is_cut = _roster_is_cut(rows, listed, droppable & own, gone)
        else:
            is_cut = _count(rows["course_id"], gone & _after(rows, listed, "course_id")) >= MANY
        if is_cut:
            what = "enrolments" if are_enrolments else "offerings"
            yield (
                f"The list of {what} for {term} looks cut short or half written: it lacks "
                f"{gone.sum():,} of the stored ones, which would be dropped."
            )


def _roster_is_cut(
    rows: pd.DataFrame, listed: cells.Mask, enrolled: cells.Mask, gone: cells.Mask
) -> bool:
    students, courses = rows["student_id"], rows["course_id"]
    if _count(students, gone & _after(rows, listed, "student_id")) >= MANY:
        return True
    for order in (("course_id", "student_id"), ("course_id", "section", "student_id")):
        tail = enrolled & _after(rows, listed, *order)
        breaks_off = _count(courses, listed) > 1 and _count(courses, tail) > 1
        if (gone & tail).sum() >= (SEVERAL if breaks_off else MANY):
            return True
    # An unsorted one thins every class alike.
    covered = enrolled & cells.any_in_group(cells.codes(courses).astype(np.intp), listed)
    is_widespread = _count(courses, gone) >= SEVERAL and gone.sum() >= SEVERAL * MANY
    return bool(is_widespread and (gone & covered).sum() > USUAL_DROPS * covered.sum())


def _after(rows: pd.DataFrame, listed: cells.Mask, *order: str) -> cells.Mask:
    place, _ = cells.groups([rows[name] for name in order])
    return np.asarray(place > place[listed].max(initial=-1))


def _count(column: pd.Series, mask: cells.Mask) -> int:
    return len(cells.distinct(column[mask]))


def _by_term(rows: pd.DataFrame) -> Iterator[tuple[str, cells.Mask]]:
    if "term" not in rows:
        yield "", np.ones(len(rows), dtype=bool)
        return
    for term in cells.distinct(rows["term"]):
        yield term, (rows["term"] == term).to_numpy()
