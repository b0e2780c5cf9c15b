"""Results under unknown headers must not be passed over."""

import numpy as np

from storage.importing.columns.mapping import Fields, Unsettled
from storage.importing.formats.sheets import Sheet
from storage.importing.values import cells
from storage.importing.values.results import Grader, setting
from storage.importing.vocabulary import number


def check_roster(sheet: Sheet, marks: list[int], grader: Grader) -> None:
    """Grades under an unknown header must not pass for a roster."""
    for place in marks:
        results = [grader.read(text) for text in cells.distinct(sheet.body[place])[:200] if text]
        numbers = [number(text) or 0 for text in cells.distinct(sheet.body[place])[:200]]
        if results and max(numbers) <= 2 * max(grader.scale.max, 100):
            line = setting("exports.columns", sheet.names[place], '"grade"')
            cause = f'no column is known to hold the grade, but "{sheet.names[place]}" may'
            remedy = f'If it is the final grade, add {line}; in a roster, map it to "ignore"'
            raise Unsettled(sheet, f"{cause}. {remedy}", "grade", "grades", sheet.names[place])


def check_unread_flags(sheet: Sheet, fields: Fields, unknown: list[int], grader: Grader) -> None:
    """A 0 or a blank beside "deferred" or "dropped" is neither a fail nor an enrolment."""
    doubtful = np.ones(len(sheet.body), dtype=bool)
    for place in fields.get("grade", ()):
        doubtful = cells.where(sheet.body[place], lambda text: not text or number(text) == 0)
    for place in fields.get("status", ()):
        doubtful &= ~cells.where(sheet.body[place], grader.overrides)
    taken = {place for places in fields.values() for place in places}
    for place in (place for place in unknown if place not in taken and doubtful.any()):
        words = cells.distinct(sheet.body[place][doubtful])
        # Shorter codes, like W and RT, are as likely a campus or a weekday.
        telling = (w for w in words[:200] if len(w.encode()) > 3 and grader.overrides(w))
        if word := next(telling, ""):
            line = setting("exports.columns", sheet.names[place], '"status"')
            cause = f'"{sheet.names[place]}" is no known column, but holds "{word}"'
            remedy = f'If that overrides the grade, add {line}; if not, map it to "ignore"'
            raise Unsettled(sheet, f"{cause}. {remedy}", "status", "grades", sheet.names[place])
