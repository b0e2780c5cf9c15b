"""Audits against a brute force, and their speed on a synthetic university with tangled rules.

python -m benchmarks.audits [--cases 5000] [--students 40000]
"""

import argparse
import random
import time
from collections import Counter
from statistics import quantiles
from unittest.mock import patch

from benchmarks.support.audit_agreement import check
from engine.degree import search
from engine.degree.audit import Auditor
from engine.degree.pools import Pools
from engine.degree.reading import Row, read_programme
from engine.degree.rules import Allowance, Catalogue, Degree, Holding, Record

PROGRAMMES = 40
SUBJECTS = [f"{a}{b}X" for a in "ABCDE" for b in "ABCDEFGHIJ"]
LEVELS = [100 * level + number for level in range(1, 5) for number in range(10)]


def agreement(cases: int) -> None:
    found = Counter(check(seed)[0] for seed in range(cases))
    print(f"{cases:,} cases agree with the brute force, in two orders of rows: {dict(found)}")
    with patch.object(search, "MOST_STEPS", 0):
        for seed in range(cases, cases + cases // 5):
            check(seed)
    print(f"So do {cases // 5:,} more, with every search handed to the solver.")


def degree_of(own: str, pools: Pools, draw: random.Random) -> Degree:
    """Overlapping pools, a choice of parts, two caps, least grades and double counting."""
    others = draw.sample([subject for subject in SUBJECTS if subject != own], 9)
    core = "; ".join(f"{own}{number}" for number in LEVELS if number % 100 < 3)

    def of(*places: int) -> str:
        return "; ".join(f"{others[place]}100-{others[place]}299" for place in places)

    rows = [
        ("Total", "120 credits", "*", "", "*"),
        ("Sport", "at most 4 credits", of(8), "Total"),
        ("Average", "average 60", "*"),
        ("Core", "all", core, "", "", "65"),
        ("Science", "1 part"),
        ("Physics", "all", f"{others[0]}100; {others[0]}101", "Science"),
        ("Biology", "all", f"{others[1]}100; {others[1]}101", "Science"),
        ("Depth", "15 credits", f"{own}300-{own}499"),
        ("Projects", "at most 4 credits", f"{own}407-{own}409", "Depth"),
        ("Writing", "1 course", f"{others[2]}2*; {own}305", "", "Depth"),
        ("Humanities", "9 credits", of(2, 3, 4)),
        ("Society", "9 credits", of(4, 5, 6)),
        ("Cultures", "2 courses", of(3, 6, 7)),
        ("English test", "by hand"),
    ]
    reading = read_programme([Row(own, *row) for row in rows], pools, float, 60)
    return reading.editions[0].degree


def record_of(degree: Degree, catalogue: Catalogue, draw: random.Random, terms: int) -> Record:
    courses = [
        *degree.named["Core"].courses,
        *degree.named[draw.choice(["Physics", "Biology"])].courses,
    ]
    for name, count in (
        ("Depth", 8),
        ("Humanities", 4),
        ("Society", 4),
        ("Cultures", 2),
        ("Sport", 2),
    ):
        courses += draw.sample(degree.named[name].courses, count)
    courses += draw.sample(list(catalogue.credits), 10)
    courses = sorted(dict.fromkeys(courses), key=lambda c: int(c[3]) + 3 * draw.random())
    done = 5 * terms
    return Record(
        tuple(Holding(c, catalogue.credits[c], draw.randint(63, 99)) for c in courses[:done]),
        tuple(Holding(c, catalogue.credits[c]) for c in courses[done : done + 5]),
        (Allowance("English test", "met"),) * (draw.random() < done / 40),
    )


def catalogue_of(draw: random.Random) -> tuple[Catalogue, Pools]:
    credits = {f"{s}{n}": draw.choice([1, 2, 3, 3, 3, 3, 4, 4]) for s in SUBJECTS for n in LEVELS}
    return Catalogue(dict(credits)), Pools({c: c for c in credits}, {}, {})


def graduates(students: int) -> None:
    """What a sync asks: whether each would pass."""
    draw = random.Random(0)
    (catalogue, pools), seconds, passing = catalogue_of(draw), 0.0, 0
    for subject in SUBJECTS[:PROGRAMMES]:
        degree = degree_of(subject, pools, draw)
        records = [record_of(degree, catalogue, draw, 10) for _ in range(students // PROGRAMMES)]
        began = time.process_time()
        passing += sum(map(Auditor(degree, catalogue).is_complete, records))
        seconds += time.process_time() - began
    print(f"{students:,} graduates: {seconds:.1f} s of CPU, and {passing:,} pass")


def speed(students: int) -> None:
    draw = random.Random(0)
    catalogue, pools = catalogue_of(draw)
    seconds, calls, cut_short, alone = 0.0, 0, 0, []
    for subject in SUBJECTS[:PROGRAMMES]:
        degree = degree_of(subject, pools, draw)
        records = [
            record_of(degree, catalogue, draw, draw.randrange(10))
            for _ in range(students // PROGRAMMES)
        ]
        began = time.process_time()
        auditor = Auditor(degree, catalogue)
        cut_short += sum(not auditor.verdict(record).proven for record in records)
        seconds += time.process_time() - began
        calls += auditor.solver_calls
        for record in records[:10]:
            began = time.process_time()
            Auditor(degree, catalogue).audit(record)
            alone.append(1000 * (time.process_time() - began))
    print(
        f"{students:,} audits: {seconds:.1f} s of CPU, {calls} solver calls, {cut_short} cut short"
    )
    cuts = quantiles(alone, n=20)
    print(f"One full audit, nothing kept: median {cuts[9]:.0f} ms, p95 {cuts[18]:.0f} ms of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=5000)
    parser.add_argument("--students", type=int, default=40_000)
    options = parser.parse_args()
    if options.cases:
        agreement(options.cases)
    if options.students:
        graduates(options.students)
        speed(options.students)


if __name__ == "__main__":
    main()
