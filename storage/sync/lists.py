"""Whether a file is the whole list of a class or of a term's offerings, or only adds to it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from storage.importing.values import cells

NAMED = 3  # in a line for the operator
POSTED_WHEN_CLOSED = 0.95


@dataclass(frozen=True)
class Listing:
    """Masks over the rows of the store and the file together."""

    whole: cells.Mask  # of a group that the file lists most of
    partial: cells.Mask  # of a group that it lists a few of
    names: pd.DataFrame  # of each row's group

    def groups(self, mask: cells.Mask) -> list[str]:
        _, names = cells.combinations([self.names[name][mask] for name in self.names])
        return [" ".join(filter(None, name)) for name in names]


def of_classes(
    before: pd.DataFrame,
    after: pd.DataFrame,
    stored: cells.Mask,
    enrolled: cells.Mask,
    waiting: cells.Mask,
) -> Listing:
    """`enrolled` are the rows that the file gives no result; a file of results is no roster."""
    has_section = cells.filled(before["section"])
    names = before[["course_id", "term"]].assign(
        section=cells.choose(has_section, before["section"], before["teacher_id"])
    )
    group, _ = cells.groups([*(names[name] for name in names), before["attempt"]])
    term, _ = cells.groups([before["term"]])
    posted = stored & ~waiting
    is_over = (_share(term, posted, stored) >= POSTED_WHEN_CLOSED) & (
        _share(group, posted, stored) > 0.5
    )
    # Those who move to another section say nothing of who is left in this one.
    stays = ~has_section | (cells.texts(before["section"]) == cells.texts(after["section"]))
    whole = (_share(group, enrolled & stays, stored) > 0.5) & ~is_over
    is_known = cells.any_in_group(cells.groups([before["term"], before["course_id"]])[0], stored)
    touched = enrolled & is_known & ~is_over
    in_list = cells.any_in_group(cells.groups([before["term"], before["course_id"]])[0], whole)
    return Listing(whole, touched & ~whole & (stored | ~in_list), names)


def of_terms(before: pd.DataFrame, stored: cells.Mask, given: cells.Mask) -> Listing:
    term, _ = cells.groups([before["term"]])
    whole = _share(term, given, stored) > 0.5
    return Listing(whole, given & ~whole & cells.any_in_group(term, stored), before[["term"]])


def ended_duties(
    rows: pd.DataFrame, stored: cells.Mask, given: cells.Mask
) -> tuple[cells.Mask, tuple[str, ...]]:
    """The stored courses and programmes that a staff file takes from its people, and why."""
    role, _ = cells.groups([rows["role"]])
    person, first = cells.groups([rows["role"], rows["staff_id"]])
    once = np.isin(np.arange(len(rows)), first) & cells.any_in_group(person, stored)
    is_listed = cells.any_in_group(person, given)
    whole = _share(role, is_listed, once) > 0.5
    ended = np.zeros(len(rows), dtype=bool)
    for name in ("program", "course_id"):
        has = cells.filled(rows[name])
        is_blank = is_listed & ~cells.any_in_group(person, has & given)
        ended |= has & ~given & cells.any_in_group(role, has & given) & (whole | is_blank)
    note = (
        f"Courses and programmes that the staff file no longer gives their staff: {ended.sum():,}."
    )
    return ended, (note,) * bool(ended.any())


def describe(listing: Listing, dropped: int, are_classes: bool) -> Iterator[str]:
    if listing.whole.any():
        what = "the whole class list" if are_classes else "all the offerings"
        gone = "dropped" if are_classes else "no longer offered"
        yield (
            f"Taken as {what} of {_some(listing.groups(listing.whole))}, since it lists most of "
            f"what is stored. Missing from it, and so {gone}: {dropped:,}."
        )
    if listing.partial.any():
        what = "" if are_classes else "the offerings of "
        yield (
            f"Taken as additions to {what}{_some(listing.groups(listing.partial))}, since it "
            "lists only a few of what is stored. Those missing from it stay."
        )


def _some(names: list[str]) -> str:
    more = len(names) - NAMED
    return ", ".join(names[:NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _share(group: cells.Positions, part: cells.Mask, whole: cells.Mask) -> np.ndarray:
    """For each row, the share of its group's `whole` that is in `part`."""
    counted = np.bincount(group, weights=part & whole)
    return np.asarray((counted / np.maximum(np.bincount(group, weights=whole), 1))[group])
