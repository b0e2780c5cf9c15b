"""All that a kind of input file declares. The steps of a sync ask it, and name no kind."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd

from storage.importing.columns.layout import Clues, Layout
from storage.importing.columns.mapping import COURSE, Fields
from storage.importing.formats.sheets import Sheet
from storage.importing.merging.rules import TableRules
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values.results import Fault, Grader

MAX_TEXT_LENGTH = 2000
PERSON = ("student_id", "name", "first_name", "last_name", "program", "cohort", "class")
OF_COURSE = (*sorted(COURSE), "credits", "category")

Rows = Callable[[pd.DataFrame], Iterable[pd.DataFrame]]  # from a part's frame, with its index


@dataclass(frozen=True)
class Reading:
    """How a field's text is read. A field without one is read as values/fields.py says."""

    tidy: Callable[[str], str] = str
    check: Callable[[Importing, str], Fault | None] = lambda importing, text: None


# A whole syllabus in that cell must not cost the course its row.
DESCRIPTION = Reading(
    lambda text: text if len(text) <= MAX_TEXT_LENGTH else text[: MAX_TEXT_LENGTH - 1] + "…"
)


# How platforms know a person.
ACCOUNTS = {"email": Reading(), "login": Reading()}


@dataclass(frozen=True, kw_only=True)
class FileKind:
    name: str  # under [exports] kinds
    sample: str  # a small file, which the shared tests sync

    # Fields. Their headers are in words/headers.toml, under [fields] or [own_fields.NAME].
    needs: tuple[str, ...]
    optional: tuple[str, ...]
    may_be_blank: tuple[str, ...] = ()  # though other kinds' rows are known by them
    readings: Mapping[str, Reading] = field(default_factory=dict)
    # What a title or an option may say of the whole file, and a group's first row of the others.
    from_context: tuple[str, ...] = ()
    fills_down: bool = False

    # Recognition. `reshape` gives the tidy form of a layout that only this kind has.
    reshape: Callable[[Sheet, Importing], Sheet | None] = lambda sheet, importing: None
    fits: Callable[[Clues], bool]
    # Chooses the columns to read besides the fields', or raises Unsettled.
    lay_out: Callable[[Clues, Layout], Layout] = lambda clues, layout: layout
    check_columns: Callable[[Sheet, Layout, Importing, Grader], None] | None = None
    holds_coursework: bool = False  # any other kind gives up what looks like a gradebook

    # Rows. `gather` precedes the shared shaping, `finish` follows it, and `check_rows` is last.
    gather: Callable[[Part, pd.DataFrame, Layout], None] | None = None
    finish: Callable[[Part, Sheet, Layout, Importing], None] | None = None
    check_rows: Callable[[Part, Importing, Grader], None] | None = None
    tables: Mapping[TableRules, Rows]  # its own first

    # Words.
    called: str = ""  # in a refusal, if not "a NAME file"
    advice: Callable[[Sheet, Fields, str], str] = lambda sheet, fields, lacking: ""


def as_they_are(frame: pd.DataFrame) -> list[pd.DataFrame]:
    return [frame]
