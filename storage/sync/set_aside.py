"""Rows that could not be trusted, as files that can be corrected and synced in their turn."""

import os
from collections.abc import Sequence
from pathlib import Path

from storage.importing.batch import Batch
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.writing import write_csv

SET_ASIDE_HEADER = ("source_file", "source_row", "problem")


def by_layout(target: Path, batch: Batch) -> dict[Path, list[Part]]:
    """A file for each set of headers: in a common one, a grade could stand in an unread column."""
    layouts: dict[frozenset[str], list[Part]] = {}
    for part in (part for part in batch.parts if part.faulty):
        layouts.setdefault(frozenset(part.original), []).append(part)
    return {
        target.with_stem(f"{target.stem}-{number}") if number > 1 else target: parts
        for number, parts in enumerate(layouts.values(), 1)
    }


def write_set_aside(target: Path, parts: Sequence[Part]) -> None:
    names = dict.fromkeys(n for part in parts for n in part.original if n not in SET_ASIDE_HEADER)
    rows = cells.stack([part.original.iloc[sorted(part.faulty)] for part in parts], names)
    names = dict.fromkeys(
        n for n in names if not n.startswith("(column") or cells.filled(rows[n]).any()
    )
    origins = (
        (part.source, int(part.rows[place]), part.faulty[place])
        for part in parts
        for place in sorted(part.faulty)
    )
    values = zip(*(cells.texts(rows[name]) for name in names), strict=True)
    descriptor = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    # The byte-order mark makes Excel read UTF-8.
    with os.fdopen(descriptor, "w", encoding="utf-8-sig", newline="") as file:
        lines = ((*row, *origin) for origin, row in zip(origins, values, strict=True))
        write_csv(file, [*names, *SET_ASIDE_HEADER], lines)


def is_set_aside_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.readline(1_000_000)
    return not header or ",".join(SET_ASIDE_HEADER).encode() in header
