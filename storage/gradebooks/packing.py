"""From a row for each student and item to each section's gradebook."""

from itertools import pairwise

import numpy as np
import pandas as pd

from storage.errors import Refusal
from storage.gradebooks.versions import Book, Section
from storage.importing.gradebooks.scores import MAX_ITEMS
from storage.importing.values import cells
from storage.tables.gradebooks import ITEM_FIELDS, SEPARATOR

COLUMNS = (*Section._fields, "student_id", "score", *ITEM_FIELDS)


def packed(rows: pd.DataFrame) -> list[Book]:
    """Items keep the order in which they first appear."""
    if rows.empty:
        return []
    book, sections = cells.combinations([rows[name] for name in Section._fields])
    item, first = cells.groups([rows[name] for name in (*Section._fields, *ITEM_FIELDS)])
    in_order = np.lexsort([first, book[first]])
    first = first[in_order]
    item_ends = np.searchsorted(book[first], np.arange(len(sections) + 1))
    place = np.argsort(in_order)[item] - item_ends[book]
    listed = list(zip(*(cells.texts(rows[name].iloc[first]) for name in ITEM_FIELDS), strict=True))

    seat, seats = cells.groups([rows[name] for name in (*Section._fields, "student_id")])
    order = np.lexsort([place, seat])
    places = np.array([*map(str, range(place.max() + 1))], dtype=object)[place[order]].tolist()
    scores = cells.texts(rows["score"])[order].tolist()
    spans = pairwise(np.searchsorted(seat[order], np.arange(len(seats) + 1)).tolist())
    students = [
        (student, SEPARATOR.join(places[start:end]), SEPARATOR.join(scores[start:end]))
        for student, (start, end) in zip(
            cells.texts(rows["student_id"].iloc[seats]), spans, strict=True
        )
    ]
    seat_ends = np.searchsorted(book[seats], np.arange(len(sections) + 1))
    books = [
        Book(Section(*section), listed[slice(*items)], students[slice(*own)])
        for section, items, own in zip(
            sections, pairwise(item_ends), pairwise(seat_ends), strict=True
        )
    ]
    for each in books:
        if (count := len({name for name, *_ in each.listed})) > MAX_ITEMS:
            raise Refusal(
                f"The gradebook of {each.section.course_id} in {each.section.term} has {count:,} "
                f"items, past the limit of {MAX_ITEMS:,}. Give each piece of work one name."
            )
    return books
