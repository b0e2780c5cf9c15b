"""The operator's tables that come straight from the records."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from bot.settings.config import Settings
from bot.sync.frames import rows_of
from bot.sync.university import rules_of, terms_of, university_of
from engine.academic.calendar import read_calendar
from engine.academic.standing import standing_to_date
from storage.records.loading import Records

DIGITS = 4
AVERAGES = ["term_average", "average", "core_average"]


def grades(records: Records, settings: Settings, columns: Iterable[str]) -> Iterable[Any]:
    """Every attempt, under the code that it was imported with."""
    calendar = read_calendar(terms_of(records), records.attempts, rules_of(records, settings))
    attempts = records.attempts.drop(columns="outcome").join(calendar.attempts)
    attempts["grade"] = attempts.grade.where(attempts.outcome.isin(["passed", "failed"]))
    still_due = attempts.closed & (attempts.outcome == "in_progress")
    attempts["outcome"] = attempts.outcome.mask(still_due, "no_result")
    attempts = attempts.sort_values(["student_id", "order", "course_id", "attempt"])
    return rows_of(attempts, *columns)


def standing(records: Records, settings: Settings, columns: Iterable[str]) -> Iterable[Any]:
    university = university_of(records, settings)
    rows: pd.DataFrame = standing_to_date(university).sort_values(["student_id", "order"])
    rows[AVERAGES] = university.scale.shown(rows[AVERAGES])
    if not university.has_credits:
        rows["credits_earned"] = float("nan")
    return rows_of(rows.round(DIGITS), *columns)
