"""A requirements file drafted from the catalogue and past graduates, for correction."""

from collections.abc import Iterator
from math import inf

from bot.settings.config import Settings
from bot.sync.university import university_of
from engine.degree.inference import graduates, inferred_editions, usual_electives
from engine.degree.reading import Edition
from engine.degree.rules import EVERY, year_of
from storage.records.loading import Records

COLUMNS = (
    "program",
    "requirement",
    "needs",
    "courses",
    "part_of",
    "shares",
    "min_grade",
    "cohorts",
)
COURSES_A_ROW = 40  # a longer list runs over several rows, to stay within a cell's limit
UNNAMED = "Degree"


def draft(records: Records, settings: Settings) -> list[tuple[str, ...]]:
    university = university_of(records, settings)
    graduated = graduates(university, records.students.set_index("student_id").left_as)
    editions = inferred_editions(university, graduated)
    earliest = min(filter(None, map(year_of, university.students.cohort.unique())), default=0)
    is_single = {edition.degree.program for edition in editions} == {""}
    electives = usual_electives(university, graduated)
    unit = "credits" if university.has_credits else "courses"
    rows: list[tuple[str, ...]] = []
    for edition in editions:
        program = edition.degree.program
        cells = [*_rules(edition)]
        if amount := electives.get(program):
            cells.append(("Electives", f"{amount:g} {unit}", "category:elective", ""))
        cohorts = _cohorts(edition, earliest)
        if program or is_single:
            rows += [(program or UNNAMED, *row[:3], "", row[3], "", cohorts) for row in cells]
    return rows


def _rules(edition: Edition) -> Iterator[tuple[str, str, str, str]]:
    for rule in edition.degree.rules:
        if rule.all_but:
            yield rule.name, f"{rule.amount:g} {rule.needs}", EVERY, EVERY
        for start in range(0, len(rule.courses), COURSES_A_ROW):
            yield rule.name, "all", "; ".join(rule.courses[start : start + COURSES_A_ROW]), ""


def _cohorts(edition: Edition, earliest: int) -> str:
    if edition.last < inf:
        return "-".join(
            f"{year:g}" for year in sorted({max(edition.first, earliest), edition.last})
        )
    return f"{edition.first:g}-" if edition.first > -inf else ""
