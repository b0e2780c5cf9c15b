"""A gradebook with a row for each student and a column for each piece of work."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from storage.errors import Refusal
from storage.importing.formats.grid import Grid
from storage.importing.headers import HEADER_ROWS, bare
from storage.importing.values import cells
from storage.importing.vocabulary import shipped

Row = list[str]
Cause = Literal["no_ids", "no_items", "too_many_items"]
CAUSES: dict[Cause, str] = {
    "no_ids": "no column holds a student's id, login or email, and names alone are never matched. "
    'Add one, headed "Student ID", "Username" or "Email"',
    "no_items": "no column holds the points of a piece of work. Export it with points, not letters",
    "too_many_items": "it is past the limit of 1,000 pieces of work. Leave out the empty ones",
}


class Unreadable(Refusal):
    def __init__(self, grid: Grid, cause: Cause) -> None:
        super().__init__(f"{grid.source} is a gradebook, but {CAUSES[cause]}.")
        self.cause = cause


@dataclass(frozen=True)
class Work:
    """All as written. `scores` has a cell for each of the table's students."""

    name: str
    scores: Sequence[str]
    max_score: str | Sequence[str] = ""
    weight: str = ""
    due: str = ""
    released: bool = True


@dataclass(frozen=True)
class Table:
    origin: str  # the platform; blank for a teacher's own sheet
    students: Mapping[int, Row]  # by row of the sheet
    about: Mapping[str, Sequence[int]]  # the columns of each field that describes a row
    work: Sequence[Work]
    unread: Sequence[str] = field(default_factory=list)  # may be work, but holds no points


def rows_of(grid: Grid, most: int | None = None) -> list[Row]:
    columns = [cells.texts(grid.cells[place].iloc[:most]) for place in grid.cells]
    return [list(row) for row in zip(*columns, strict=True)]


def top_rows(grid: Grid, least: int = 2) -> Iterator[tuple[int, Row]]:
    return (
        (n, row) for n, row in enumerate(rows_of(grid, HEADER_ROWS)) if sum(map(bool, row)) >= least
    )


def column(students: Mapping[int, Row], place: int) -> list[str]:
    return [row[place] for row in students.values()]


def identities(header: Row) -> dict[str, list[int]]:
    """The columns that say who a row is about. Of several for an id, the likeliest."""
    names, found = [bare(name) for name in header], {}
    for what, spellings in shipped("gradebooks")["identities"].items():
        if places := [names.index(bare(each)) for each in spellings if bare(each) in names]:
            found[what] = sorted(set(places)) if what == "name" else places[:1]
    return found
