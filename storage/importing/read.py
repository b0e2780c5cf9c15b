"""From a registrar's files to one checked batch."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from storage.errors import Refusal
from storage.importing.batch import Batch, assemble
from storage.importing.checks.scale import check_assumptions, check_magnitude
from storage.importing.cleaning import clean
from storage.importing.columns.layout import declared_kind
from storage.importing.columns.mapping import Unsettled
from storage.importing.columns.term_columns import check_pinned_terms
from storage.importing.formats.detection import grids_in
from storage.importing.formats.files import check_rows, list_files
from storage.importing.formats.sheets import Sheet, sheet_of
from storage.importing.headers import Headers
from storage.importing.options import Grading, Importing
from storage.importing.parts import Part
from storage.importing.recognition import trusted_layout
from storage.importing.shaping import shape
from storage.importing.values import cells
from storage.importing.values.results import Grader
from storage.importing.vocabulary import fold
from storage.long_lists import first_lines

Progress = Callable[[str, float], None]  # what is being done, and the share that is done


def read_exports(
    paths: Iterable[Path],
    grading: Grading,
    importing: Importing,
    *,
    set_aside: bool = False,
    arrivals: Mapping[Path, int] | None = None,
    stored_terms: Mapping[str, int] | None = None,
    progress: Progress | None = None,
) -> Batch:
    """Refuses all files if a row cannot be trusted, unless such rows are to be set aside.

    A file that arrived later than another corrects it, as a later sync would. One whose
    arrival is negative is outdated: it corrects nothing in the store.
    """
    files, grader = list_files(paths, importing), Grader(grading, importing)
    sizes = np.cumsum([0, *(file.stat().st_size + 1 for file in files)])
    parts: list[Part] = []
    notes: list[str] = []
    for file, done in zip(files, sizes / sizes[-1], strict=False):
        if progress:
            progress(f"Reading {file.name}", float(done))
        for part in parts_of(list(sheets_in(file, importing)), importing, grader, notes):
            part.arrival = (arrivals or {}).get(file, 0)
            parts.append(part)
        check_rows(file.name, sum(len(part.rows) for part in parts), importing)
    if progress:
        progress("Checking", 1.0)
    check_pinned_terms(parts, stored_terms or {})
    notes += check_assumptions(parts, grading, importing)
    for part in parts:
        clean(part, importing, grader)
        check_magnitude(part, grader)
    notes += [*dict.fromkeys(_near_twins(parts))][:5]
    notes += filter(None, map(_shared_code, parts))
    batch = assemble(parts, grader, importing, notes, stored_terms)
    if batch.problems and not set_aside:
        advice = "Nothing was imported. To import the other rows, sync with --set-aside FILE."
        raise Refusal("\n".join([*first_lines(batch.problems), advice]))
    return batch


def sheets_in(file: Path, importing: Importing) -> Iterator[Sheet]:
    grids = grids_in(file, importing)
    sheets = [*filter(None, (sheet_of(grid, Headers(importing)) for grid in grids))]
    return (sheet for sheet in sheets if declared_kind(sheet, importing) != "ignore")


def parts_of(
    sheets: Sequence[Sheet], importing: Importing, grader: Grader, notes: list[str]
) -> list[Part]:
    """A workbook may hold cover sheets and legends beside its tables."""
    parts, strangers = [], []
    for sheet in sheets:
        try:
            parts.append(shape(*trusted_layout(sheet, importing, grader), importing))
        except Unsettled as unsettled:
            has_known_columns = Headers(importing).score(unsettled.sheet.names) > 1
            if has_known_columns or unsettled.kind == "wide":
                raise
            strangers.append(unsettled)
    sources = {part.source for part in parts}
    known = {(s.grid.within, s.grid.file) for s in sheets if s.grid.source in sources}
    for stranger in strangers:
        if (stranger.sheet.grid.within, stranger.sheet.grid.file) not in known:
            raise stranger
    notes += [
        f"{other.sheet.grid.source} holds no known table and was left out." for other in strangers
    ]
    return parts


def _near_twins(parts: Sequence[Part]) -> Iterator[str]:
    """Case counts, since codes like M and m can be two departments; but it may be a slip."""
    for field in ("program", "class", "course_id"):
        spellings: dict[str, str] = {}
        for part in (part for part in parts if field in part.frame):
            for text in cells.distinct(part.frame[field]):
                if (other := spellings.setdefault(fold(text).rstrip("."), text)) != text:
                    yield f'{field} "{other}" and "{text}" look alike, but are kept apart.'


def _shared_code(part: Part) -> str:
    """Two titles under one code in one term may be two courses, with half of their id unread."""
    if not {"course_id", "term", "course_title"} <= {*part.frame}:
        return ""
    key = ["course_id", "term", "course_title"]
    titled = part.frame.iloc[cells.groups([part.frame[name] for name in key])[1]]
    titled = titled[cells.filled(titled["course_title"])]
    shared = cells.distinct(titled["course_id"][titled.duplicated(key[:2])])
    return "".join(
        f'{part.source}: "{code}" has several titles in one term (codes like it: {len(shared):,}). '
        "If they are different courses, map the columns that tell them apart to course_id."
        for code in shared[:1]
    )
