"""Columns that are kept under their own header, as a row for each value."""

from collections.abc import Iterator

import pandas as pd

from storage.importing.columns.layout import Layout
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.tables.records import RecordTable

OTHER = "other:"  # in front of a measure's or a trait's own header


def keep_others(part: Part, body: pd.DataFrame, layout: Layout) -> None:
    for place in layout.others:
        part.frame[OTHER + part.original.columns[place]] = body[place]


def other_columns(table: RecordTable, frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    *key, label = table.key
    for name in (name for name in frame if name.startswith(OTHER)):
        rows = frame.loc[cells.filled(frame[name]), [*key, name]].rename(columns={name: "value"})
        yield rows.assign(**{label: cells.constant(name.removeprefix(OTHER), rows.index)})
