"""What the operator should check in the degree requirements."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from bot.published.degree import Arrangements, allowances_in
from bot.sync.frames import rows_of
from engine.academic.university import University
from engine.degree.audit import Auditor
from engine.degree.holdings import Sitting, record_of
from engine.degree.programmes import catalogue_of
from engine.degree.reading import Reading
from engine.degree.rules import Allowance, Programme, Record
from storage.long_lists import some_of

LISTED = 5
EXPLAINED = 20  # graduates of a programme who fail its rules, to find the rule that most do


def about_rules(
    reading: Reading, programmes: Mapping[str, Programme], university: University
) -> Iterator[str]:
    if reading.faults:
        yield "These rules no longer fit the courses, so their cohorts' requirements are inferred:"
        yield from (f"  {fault}" for fault in reading.faults[:LISTED])
    yield from map(str, reading.doubts[: 2 * LISTED])
    if not reading.editions:
        return
    if unstated := sorted({name for each in reading.editions for name in each.degree.unstated}):
        yield (
            f"The study plans do not say how many credits of {some_of(unstated)} are needed, so "
            "audits ask for none, and say so. Give them in a requirements file, in rows of the "
            "same name."
        )
    students = university.students[university.students.active]
    uncovered = [
        f"{program} {cohort}".strip()
        for program, cohort in sorted(set(rows_of(students, "program", "cohort")))
        if not (degree := program in programmes and programmes[program].of(cohort))
        or degree.inferred
    ]
    if uncovered:
        yield f"No requirements are given for {some_of(uncovered)}, so theirs are inferred."


def about_graduates(
    university: University,
    graduated: pd.Index,
    programmes: Mapping[str, Programme],
    arranged: Mapping[str, Arrangements],
) -> Iterator[str]:
    """The quickest test of a wrong rule. Checks by hand are taken as passed."""
    catalogue = catalogue_of(university)
    auditors: dict[int, Auditor] = {}
    judged, passing = Counter[str](), Counter[str]()
    lacking: defaultdict[str, Counter[str]] = defaultdict(Counter)
    students = university.students.loc[graduated]
    degrees = {
        id_: degree
        for id_, (program, cohort) in zip(
            graduated, rows_of(students, "program", "cohort"), strict=True
        )
        if program in programmes
        and (degree := programmes[program].of(cohort))
        and not degree.inferred
    }
    for id_, sittings in _sittings(university, list(degrees)).items():
        degree = degrees[id_]
        auditor = auditors.get(id(degree)) or auditors.setdefault(
            id(degree), Auditor(degree, catalogue)
        )
        checks = (Allowance(rule.name, "met") for rule in degree.rules if rule.needs == "by_hand")
        own = allowances_in(arranged.get(id_) or Arrangements(), degree)
        record: Record = replace(
            record_of(sittings, catalogue, ()), allowances=tuple({*own, *checks})
        )
        judged[degree.program] += 1
        if auditor.is_complete(record):
            passing[degree.program] += 1
        elif judged[degree.program] - passing[degree.program] <= EXPLAINED:
            rows = auditor.audit(record).rules
            lacking[degree.program].update(
                r.rule.name for r in rows if not r.depth and r.state != "complete"
            )
    if not judged:
        if any(not v.degree.inferred for each in programmes.values() for v in each.versions):
            yield "No past graduates are on record to test the degree requirements on."
        return
    share = f"{passing.total():,} of {judged.total():,}"
    yield f"Past graduates who would pass the degree requirements: {share}."
    for program in sorted(lacking, key=lambda name: passing[name] / judged[name])[: 2 * LISTED]:
        names = some_of([f'"{name}"' for name, _ in lacking[program].most_common(2)])
        share = f"{passing[program]:,} of {judged[program]:,}"
        yield f"  {program}: {share}. The others mostly lack {names}."


def _sittings(university: University, ids: list[str]) -> dict[str, list[Sitting]]:
    rows = university.attempts[university.attempts.student_id.isin(ids)]
    rows = rows.assign(
        credits=rows.credits.where(rows.credits_known | (not university.has_credits))
    )
    found = defaultdict(list)
    columns = ("student_id", "course_id", "credits", "grade", "earns_credit", "counted")
    for id_, course, credits, grade, earns_credit, counted in rows_of(rows, *columns):
        found[id_].append(Sitting(course, credits, grade, earns_credit, counted, False))
    return found
