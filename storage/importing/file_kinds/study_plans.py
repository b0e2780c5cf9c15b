"""A plan of study (培养方案): a row for each programme, cohort and course. Also a catalogue."""

import re
from collections.abc import Iterator

import pandas as pd

from storage.importing.columns.layout import Clues
from storage.importing.columns.mapping import COURSE
from storage.importing.columns.unread import values_in
from storage.importing.file_kinds import courses
from storage.importing.file_kinds.kind import FileKind, as_they_are
from storage.importing.file_kinds.requirements import number_rows
from storage.importing.merging.rules import TableRules
from storage.importing.options import Importing
from storage.importing.parts import Part
from storage.importing.values import cells
from storage.importing.values.results import Grader
from storage.tables import records as tables

OF_OTHER_KINDS = {"student_id", "staff_id", "grade", "teacher_id", "section", "schedule", "year"}


def _fits(clues: Clues) -> bool:
    """Its terms, if it has any, are counted from entry and name no year."""
    has = clues.fields.keys()
    terms = [
        text for place in clues.fields.get("term", ()) for text in values_in(clues.sheet, place)
    ]
    return (
        {"program", "category"} <= has
        and bool(has & COURSE and has & {"cohort", "usual_term"})
        and has.isdisjoint(OF_OTHER_KINDS)
        and not any(re.search(r"\d{3}", text) for text in terms)
    )


def _newest(frame: pd.DataFrame, *key: str) -> pd.DataFrame:
    """Plans differ over the years, and the catalogue keeps the word of the latest."""
    rows = frame.sort_values(
        [n for n in ("cohort", "program", "credits") if n in frame], kind="stable"
    )
    return rows.drop_duplicates(list(key), keep="last").sort_index()


def _catalogue(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    yield _newest(frame, "course_id")


def _mention_credits(part: Part, importing: Importing, grader: Grader) -> None:
    if "credits" in part.frame:
        rows = part.frame[cells.filled(part.frame["credits"])]
        stated = rows.drop_duplicates(["course_id", "credits"])["course_id"]
        if differing := cells.distinct(stated[stated.duplicated()]):
            part.notes.append(
                f"Courses whose credits differ between plans: {', '.join(differing[:5])} "
                f"({len(differing):,} in all). Those of the newest plan are taken until a "
                "student's own grade gives others."
            )


PLANS = TableRules(
    tables.study_plans,
    "courses in study plans",
    strict=("category",),
    replaces=("program", "cohort"),
)
KIND = FileKind(
    name="study_plans",
    sample="cohort,program,course_id,credits,category\n2024,Physics,PH101,3,core\n",
    needs=("program", "course_id", "category"),
    optional=(*courses.KIND.optional, "cohort"),
    fits=_fits,
    finish=number_rows,
    check_rows=_mention_credits,
    tables={
        PLANS: as_they_are,
        courses.COURSES: _catalogue,
        courses.IN_PROGRAMS: lambda frame: [_newest(frame, "course_id", "program")],
    },
    called="a study plan",
)
