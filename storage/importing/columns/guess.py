"""Which unknown column `init` proposes for a field. No proposal is better than a wrong one."""

from storage.importing.columns.mapping import COURSE, count, counts_rows
from storage.importing.columns.unread import LOOKED_AT, NEARLY_ALL, may_matter
from storage.importing.formats.sheets import Sheet
from storage.importing.headers import Headers
from storage.importing.values import cells
from storage.importing.values.term_spellings import spelling_of
from storage.importing.vocabulary import number


def likeliest(sheet: Sheet, wanted: str, headers: Headers) -> str:
    merits = {}
    for place, name in enumerate(sheet.names):
        if headers.field(name) or not may_matter(name, headers) or sheet.body.empty:
            continue
        hint = headers.resembles(name)
        is_hinted = hint == wanted or {hint, wanted} <= COURSE
        merit = _merit(sheet, place, wanted, headers)
        if (merit > 0 and not hint) or (is_hinted and (merit > 0 or wanted != "course_id")):
            merits[name] = (is_hinted, merit)
    return max(merits, key=merits.__getitem__, default="")


def _merit(sheet: Sheet, place: int, wanted: str, headers: Headers) -> float:
    values = cells.distinct(sheet.body[place])
    some = values[:LOOKED_AT]
    terms = sum(bool(spelling_of(value)) for value in some) / len(some)
    marks = sum((number(value) or 1000) <= 100 for value in some) / len(some)
    if wanted == "term":
        return terms - 0.8
    if terms > 0.8 and len(values) < 100 and not values[0].isdecimal():
        return 0
    if wanted == "grade":
        return marks * len(values)
    if (
        not cells.filled(sheet.body[place]).all()
        or marks >= NEARLY_ALL
        or counts_rows(sheet.body[place])
    ):
        return 0
    if wanted != "course_id":
        return len(values)
    # A course tells a student's rows of one term apart, as their surname does not.
    key = [p for p, n in enumerate(sheet.names) if headers.field(n) in ("student_id", "bare_id")]
    students = count(sheet, *key) if key else 0
    if key and count(sheet, place, *key) == students:
        return 0
    key += [p for p, name in enumerate(sheet.names) if headers.field(name) in ("term", "year")]
    grades = [p for p, name in enumerate(sheet.names) if headers.field(name) == "grade"][:1]
    results = count(sheet, place, *key, *grades) if grades else len(sheet.body)
    told_apart = count(sheet, place, *key) / results
    if told_apart < NEARLY_ALL or len(values) == len(sheet.body) > LOOKED_AT:
        return 0
    # Among equals, a code is likelier than a word, and a course has fewer values than its classes.
    is_code = any(map(str.isdecimal, "".join(some)))
    return told_apart + (is_code + 1 / (1 + len(values))) / (2 * results)
