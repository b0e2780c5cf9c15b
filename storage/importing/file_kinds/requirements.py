"""Degree requirements: a row for each rule. The engine reads and checks what the cells mean."""

from collections.abc import Iterator

import pandas as pd

from storage.importing.columns.layout import Clues, Layout
from storage.importing.file_kinds.kind import FileKind, Reading
from storage.importing.formats.sheets import Sheet
from storage.importing.merging.rules import TableRules
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.tables import records as tables

CELLS = ("requirement", "needs", "courses", "part_of", "shares", "min_grade", "cohorts")


def _fits(clues: Clues) -> bool:
    has = clues.fields
    return {"requirement", "needs"} <= has.keys() and "student_id" not in has


def number_rows(part: Part, *_: object) -> None:
    """So that a later message can point to the row, and the rules keep their order."""
    lines = cells.column([str(row) for row in part.rows[part.frame.index]])
    part.frame["line"] = lines.set_axis(part.frame.index)


def _finish(part: Part, sheet: Sheet, layout: Layout, importing: Importing) -> None:
    number_rows(part)
    # A spreadsheet names each programme once, above its rules.
    program = part.frame["program"]
    given = cells.filled(program)
    if len(given) and given[0] and not given.all() and not program[given].duplicated().any():
        part.frame["program"] = cells.fill_down(program)
        part.notes.append(f"{(~given).sum():,} rows take their program from the row above.")


def _counted(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A rule may run over several rows, a course in each."""
    group, _ = cells.groups([frame[n] for n in ("program", "requirement", "cohorts") if n in frame])
    nth = pd.Series(group).groupby(group).cumcount().astype(str)
    yield frame.assign(nth=cells.column(nth.tolist()).set_axis(frame.index))


RULES = TableRules(
    tables.requirements,
    "degree requirements",
    strict=("needs", "courses", "part_of", "shares", "min_grade"),
    replaces=("program",),
)
KIND = FileKind(
    name="requirements",
    sample="program,requirement,needs,courses\nPhysics,Total,120 credits,*\n",
    needs=("program", "requirement", "needs"),
    optional=CELLS,
    readings=dict.fromkeys(CELLS, Reading(str.strip)),
    fits=_fits,
    finish=_finish,
    tables={RULES: _counted},
)
