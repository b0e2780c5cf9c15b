"""How many planted course links are found, and how many reported links are false.

python -m benchmarks.associations [--seeds 5]
python -m benchmarks.associations --speed [--programs 30]
python -m benchmarks.associations --grades FILE --scale MIN MAX PASS
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.link_designs import DESIGNS, LinkDesign, simulate
from benchmarks.support.universities import university_from
from bot.demo.design import LARGE, STUDY
from bot.demo.university import SyntheticUniversity, generate
from engine.academic.university import University
from engine.associations.results import Associations, Link
from engine.associations.significance import discoveries
from engine.associations.train import first_sittings, train_associations
from engine.scale import Scale

THRESHOLD = 0.2
SMALLEST_PAIR = 30  # students, for the simple rivals
PLANTED, COPIED = 10, 0.4  # pairs in a real file, and the share of their students
METHODS = ("Coursewise", "given own mean", "raw correlation", "chance")
Pair = tuple[str, str]
Case = tuple[pd.DataFrame, Associations, set[Pair]]


def university_of(made: SyntheticUniversity) -> University:
    grades = made.grades[made.grades["grade"] != "W"]
    return university_from(grades, students=made.students, courses=made.courses)


def demo_cases(seed: int) -> Iterator[Case]:
    made = generate(STUDY, seed=seed)
    university, related = university_of(made), made.truth.related
    sittings = first_sittings(university)
    for program, found in train_associations(university, seed=seed).items():
        links = related[(related["program"] == program) & (related["relation"] == "link")]
        planted = set(zip(links["earlier"], links["later"], strict=True))
        yield sittings[sittings["program"] == program], found, planted


def design_cases(name: str, seed: int) -> Iterator[Case]:
    grades, planted = simulate(DESIGNS[name], seed)
    university = university_from(grades)
    for found in train_associations(university, seed=seed).values():
        yield first_sittings(university), found, planted


def given_own_mean(sittings: pd.DataFrame, pairs: Iterable[Pair]) -> dict[Pair, float]:
    """The usual partial correlation, given the mean of the student's other centred marks."""
    table = sittings.pivot(index="student_id", columns="course_id", values=["grade", "order"])
    centred = table["grade"] - table["grade"].mean()
    total, count = centred.sum(axis=1).to_numpy(), centred.count(axis=1).to_numpy()
    grade = {course: column.to_numpy() for course, column in centred.items()}
    order = {course: column.to_numpy() for course, column in table["order"].items()}
    partial = {}
    for earlier, later in pairs:
        rows = (order[earlier] < order[later]) & (count > 2)
        x, y = grade[earlier][rows], grade[later][rows]
        (_, xy, xr), (_, _, yr), _ = np.corrcoef([x, y, (total[rows] - x - y) / (count[rows] - 2)])
        partial[earlier, later] = (xy - xr * yr) / np.sqrt((1 - xr**2) * (1 - yr**2))
    return partial


def large_and_significant(correlations: dict[Pair, float], links: dict[Pair, Link]) -> set[Pair]:
    r = np.array(list(correlations.values()))
    z = np.arctanh(r) * np.sqrt([links[pair].students - 4 for pair in correlations])
    return set(compress(correlations, discoveries(special.ndtr(-z)) & (r >= THRESHOLD)))


def tally(sittings: pd.DataFrame, found: Associations, planted: set[Pair]) -> Counter:
    large = {(k.earlier, k.later): k for k in found.links if k.students >= SMALLEST_PAIR}
    raw = {pair: link.correlation for pair, link in large.items()}
    ours = {(k.earlier, k.later) for k in found.links if k.verdict == "linked"}
    reports = {
        "Coursewise": ours,
        "given own mean": large_and_significant(given_own_mean(sittings, large), large),
        "raw correlation": large_and_significant(raw, large),
    }
    counts = Counter(planted=len(planted))
    for method, reported in reports.items():
        counts[method, "reported"], counts[method, "true"] = len(reported), len(reported & planted)
    counts["chance", "reported"] = len(ours)
    counts["chance", "true"] = len(ours) * len(planted & set(large)) / len(large)
    return counts


def row(name: str, cases: Iterator[Case]) -> str:
    counts = sum((tally(*case) for case in cases), Counter())
    cells = []
    for method in METHODS:
        reported, true = counts[method, "reported"], counts[method, "true"]
        if counts["planted"]:
            cells.append(f"{true / counts['planted']:.0%} / {1 - true / max(reported, 1):.0%}")
        else:
            cells.append(f"{reported} reported")
    return f"| {name} | {counts['planted']} | {' | '.join(cells)} |"


def accuracy(seeds: range) -> None:
    print("Synthetic data. Each cell: planted links found / reported links that are false.\n")
    print(f"| Design | Planted | {' | '.join(METHODS)} |\n{'|---' * (len(METHODS) + 2)}|")
    print(row("demo university", (case for seed in seeds for case in demo_cases(seed))), flush=True)
    for name in DESIGNS:
        print(row(name, (case for seed in seeds for case in design_cases(name, seed))), flush=True)


def orders(seeds: range) -> None:
    """The head start goes to the elective C32 when it follows the term of C16 to C19."""
    print("\n| Head start | Planted order effect found | Other courses' orders that mattered |")
    print("|---|---|---|")
    for head_start in (0.0, 0.5, 1.0):
        design = LinkDesign(head_start=head_start, drift=0.2, form=0.3, marking=0.2)
        trained = (train_associations(university_from(simulate(design, s)[0])) for s in seeds)
        effects = [each for found in trained for each in found[""].order_effects]
        planted = [e.mattered for e in effects if (e.first, e.second) == ("C16", "C32")]
        others = [e.mattered for e in effects if e.second != "C32"]
        cells = (f"{sum(each)} of {len(each):,}" for each in (planted, others))
        print(f"| {8 * head_start:.0f} points | {' | '.join(cells)} |", flush=True)


def describe(university: University) -> None:
    start = time.process_time()
    trained = train_associations(university).values()
    print(f"{len(university.attempts):,} grades: {time.process_time() - start:.1f} CPU-seconds")
    links = [link for each in trained for link in each.links if link.students >= 10]
    rules = [rule for each in trained for rule in each.rules]
    effects = [order for each in trained for order in each.order_effects]
    figures = {
        "pairs with 10 students": len(links),
        "raw correlation of 0.2": sum(link.correlation >= THRESHOLD for link in links),
        "linked": sum(link.verdict == "linked" for link in links),
        "rules": len(rules),
        "rules about failing": sum(rule.band == "E" for rule in rules),
        "orders compared": len(effects),
        "orders that mattered": sum(order.mattered for order in effects),
        "groups": sum(len(each.groups) for each in trained),
    }
    for name, count in figures.items():
        print(f"{name}: {count:,}")
    large = [link for link in links if link.students >= SMALLEST_PAIR and link.adjusted is not None]
    spread = np.std([link.adjusted * np.sqrt(link.students - 2) for link in large])
    print(f"spread of adjusted correlations, where chance alone gives 1: {spread:.2f}")
    for link in sorted(links, key=lambda link: -(link.shrunk or 0))[:3]:
        titles = " -> ".join(university.courses.title[[link.earlier, link.later]])
        figures = f"{link.students} students, raw {link.correlation}, adjusted {link.adjusted}"
        print(f"{titles}: {figures}, {link.verdict}")


def plant_in(grades: pd.DataFrame, scale: Scale) -> None:
    """Whether a real file could show a link: in its largest pairs, some marks are copied on."""
    firsts = grades.sort_values("term").drop_duplicates(["student_id", "course_id"])
    rows = firsts.reset_index()
    pairs = rows.merge(rows, on="student_id", suffixes=("", "_later")).query("term < term_later")
    key, planted = ["course_id", "course_id_later"], []
    for pair in pairs.value_counts(key).index:
        if len(planted) < PLANTED and not any(set(pair) & set(other) for other in planted):
            planted.append(pair)
    copied = pairs[pd.MultiIndex.from_frame(pairs[key]).isin(planted)]
    copied = copied.sample(frac=COPIED, random_state=0)
    grades = grades.copy()
    grades.loc[copied["index_later"], "grade"] = copied["grade"].to_numpy()
    trained = train_associations(university_from(grades, scale)).values()
    found = {(k.earlier, k.later) for each in trained for k in each.links if k.verdict == "linked"}
    print(f"planted links found: {len(found & set(planted))} of {len(planted)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--speed", action="store_true", help="time a large synthetic university")
    parser.add_argument("--programs", type=int, default=LARGE.programs)
    parser.add_argument("--grades", help="describe a tidy grades file with numeric marks")
    parser.add_argument("--scale", type=float, nargs=3, default=(0, 100, 60))
    options = parser.parse_args()
    if options.grades:
        grades, scale = pd.read_csv(options.grades, dtype=str), Scale(*options.scale)
        describe(university_from(grades, scale))
        plant_in(grades, scale)
    elif options.speed:
        describe(university_of(generate(LARGE, programs=options.programs)))
    else:
        accuracy(range(options.seeds))
        orders(range(options.seeds))


if __name__ == "__main__":
    main()
