"""Holds the engine's audit of a random case against the brute force."""

import random
from collections import Counter, defaultdict

from benchmarks.support.audit_brute_force import Referee, random_case, rows_of
from engine.degree.audit import Auditor
from engine.degree.pools import Pools
from engine.degree.reading import Row, read_programme
from engine.degree.rules import Allowance, Catalogue, Holding, Record


def audit_of(case, shuffle):
    def mixed(things):
        return tuple(shuffle.sample(list(things), len(things)))

    pools = Pools({course: course for course in case.credits}, {}, {})
    reading = read_programme([Row("P", *row) for row in mixed(rows_of(case))], pools, float, 60)
    assert not reading.faults, reading.faults
    record = Record(
        mixed([Holding(course, case.credits[course], grade) for course, grade in case.passed]),
        mixed([Holding(course, case.credits[course]) for course in case.under_way]),
        mixed([Allowance(*row) for row in case.exceptions]),
    )
    catalogue = Catalogue(dict(mixed(case.credits.items())), frozenset(case.repeatable))
    auditor = Auditor(reading.editions[0].degree, catalogue)
    verdict, audit = auditor.verdict(record), auditor.audit(record)
    assert verdict == audit.verdict
    return audit


def check(seed):
    """Returns the verdict on which both agree."""
    case, shuffle = random_case(seed), random.Random(seed)
    referee = Referee(case)
    audit, reordered = audit_of(case, shuffle), audit_of(case, shuffle)
    state, missing = referee.verdict()
    assert (audit.verdict.state, audit.verdict.credits_missing) == (state, missing), seed
    assert audit.verdict.proven
    assert reordered.verdict == audit.verdict, seed
    assert _shown(reordered) == _shown(audit), seed

    # What is shown bears the verdict out, and counts no course where it may not.
    order = ["complete", "if_passed", "incomplete"]
    assert max((row.state for row in audit.rules if not row.depth), key=order.index) == state, seed
    places = defaultdict(list)
    for row in audit.rules:
        for course in row.passed + row.taking:
            places[course].append(row.rule.name)
        if row.rule.needs.startswith("most") and not row.rule.granted:
            assert row.done <= row.needed, seed
    for course in places.keys() - case.repeatable:
        assert max(Counter(places[course]).values()) == 1, seed
        assert referee.allows(places[course]), seed
    if missing is not None:
        assert sum(case.credits[course] for course in audit.further) == missing, seed
    return state, missing


def _shown(audit):
    return {
        row.rule.name: (row.state, sorted(row.passed), sorted(row.taking)) for row in audit.rules
    }
