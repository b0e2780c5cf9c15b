"""Elective advice on synthetic universities with a known truth, or on a real grades file.

python -m benchmarks.electives [--seeds 5] [--designs demo second ...]
python -m benchmarks.electives --grades FILE --scale MIN MAX PASS
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.special import ndtr
from statsmodels.stats.multitest import multipletests

from benchmarks.electives_real import report_real
from benchmarks.support.elective_worlds import Forces, from_demo, simulate
from benchmarks.support.plan_checker import Registrar
from bot.demo.design import STUDY
from bot.demo.university import generate
from engine.arrays import indicators
from engine.electives.advice import advise
from engine.electives.results import PlanRequest
from engine.electives.train import train_electives
from engine.scale import Scale

COUNT = 2
STUDENTS_ADVISED = 150  # in each university, spread over its cohorts
DESIGNS = {
    "demo": None,
    "second": Forces(),
    "small-effect": Forces(effect=1.5),
    "one-season": Forces(one_season=True, harmful=4),
    "chosen-helpful": Forces(helpful_kinds=("weak", "lucky", "high_average", "able", "unlucky")),
    "mixed-motives": Forces(kinds=("able_but_unlucky",) * 4 + ("able",), form=4, skipping=0.3),
    "trajectories": Forces(kinds=("rising",) * 4 + ("able",) * 2, slopes=0.6),
    "lasting-form": Forces(form=4, lasting_form=0.7),
    "fanning-out": Forces(fanning=0.6),
    "noisy-marks": Forces(noise=12, one_season=True),
    "same-term": Forces(same_term=1),
    "first-terms": Forces(picks=(1, 1, 1, 1, 0, 0, 0, 0)),
    "late-and-coarse": Forces(picks=(0, 0, 0, 0, 2, 2, 2, 2), dropout=0.2, step=10),
}


def build(design, seed, *, null=False):
    changes = {"effect": 0} if null else {}
    if design == "demo":
        return from_demo(generate(STUDY, seed=seed, programs=1, **changes))
    return simulate(replace(DESIGNS[design], **changes), seed)


def before_and_after(university):
    """The electives called helpful by plain student fixed effects with clustered errors."""
    rows = university.attempts.dropna(subset="grade").drop_duplicates(["student_id", "course_id"])
    core = rows[rows.category == "core"]
    taken = rows[rows.category == "elective"].pivot(
        index="student_id", columns="course_id", values="order"
    )
    table = taken.reindex(core.student_id).set_axis(core.index).lt(core.order, axis=0).astype(float)
    table["mark"] = core.grade
    student, sitting = (
        indicators(core.groupby(key).ngroup().to_numpy())
        for key in ("student_id", ["course_id", "order"])
    )
    within = np.column_stack([sitting.toarray(), table])
    within -= student @ (student.T @ within / student.sum(axis=0)[:, None])
    sittings, within = np.split(within, [sitting.shape[1]], axis=1)
    table[:] = within - sittings @ np.linalg.pinv(sittings.T @ sittings, 1e-9) @ (
        sittings.T @ within
    )
    inputs = table.drop(columns="mark").loc[:, lambda frame: frame.std() > 1e-6]
    # Where all take as many electives, only their differences show, so the mean effect is put at 0.
    inverse = np.linalg.pinv(inputs.T @ inputs, 1e-3)
    effects = inverse @ (inputs.T @ table.mark)
    shares = student.T @ inputs.mul(table.mark - inputs @ effects, axis=0).to_numpy() @ inverse
    p_values = 2 * ndtr(-np.abs(effects) / np.linalg.norm(shares, axis=0))
    return set(inputs.columns[multipletests(p_values, 0.05, "fdr_bh")[0] & (effects > 0)])


def tally_verdicts(world, university, trained, prefix=""):
    truth, plain, tally = (
        world.truth.set_index("course_id"),
        before_and_after(university),
        Counter(),
    )
    for row in trained.effects:
        effect = truth.effect[row.course_id]
        kind = prefix + ("helpful" if effect > 0 else "other")
        tally[kind] += 1
        tally[f"{kind} called"] += row.verdict == "helps"
        tally[f"{kind} called by plain"] += row.course_id in plain
        if row.effect is not None:
            tally["intervals"] += 1
            tally["covered"] += row.low <= effect <= row.high
    return tally


def tally_advice(world, university, trained, seed):
    """Places in a bundle that went to a helpful elective, of those that could have."""
    frames = world.grades, world.students, world.courses, world.offerings
    registrar, tally = Registrar(*frames, university.coming_term), Counter()
    helpful = set(world.truth.course_id[world.truth.effect > 0])
    popularity, draw = world.grades.course_id.value_counts(), random.Random(seed)
    methods = {"coursewise": trained, "published": train_electives(university, method="nonlinear")}
    for student in draw.sample(sorted(trained.positions), STUDENTS_ADVISED):
        required = registrar.required(student)

        def allowed(bundle, credits=float("inf"), student=student, required=required):
            return registrar.allows(student, bundle, required, credits)

        open_ = [course for course in registrar.electives(student) if allowed([course])]
        pairs = [pair for pair in combinations(open_, COUNT) if allowed(pair)] or [()]
        chosen = {
            "chance": draw.choice(pairs),
            "popularity": max(pairs, key=lambda pair: sum(popularity.get(c, 0) for c in pair)),
        }
        for name, each in methods.items():
            position = each.positions[student]
            for request in (PlanRequest(COUNT + 1, credits=20), PlanRequest(COUNT)):
                advice = advise(each.programs[position.program], position, request)
                tally["plans"] += len(advice.bundles)
                held = advice.term.required
                is_whole = {*required} <= {*held, *(each.course_id for each in advice.term.waiting)}
                tally["impossible"] += sum(
                    not (is_whole and allowed(bundle.courses, advice.credits, required=held))
                    for bundle in advice.bundles
                )
            chosen[name] = advice.bundles[0].courses if advice.bundles else ()
        if advice.term.troubles:  # their load is held down, so they may be given fewer places
            continue
        tally["places"] += max(len(helpful & {*pair}) for pair in pairs)
        for name, bundle in chosen.items():
            tally[name] += len(helpful & {*bundle})
    return tally


def measure(design, seeds):
    tally = Counter()
    for seed in seeds:
        for null in (False, True):
            world = build(design, seed + 1000 * null, null=null)
            university = world.university()
            trained = train_electives(university)
            tally.update(tally_verdicts(world, university, trained, "null " * null))
            if not null:
                tally.update(tally_advice(world, university, trained, seed))

    def share(part, whole):
        return f"{tally[part] / tally[whole]:.0%}"

    def verdicts(kind):
        return f"{share(f'{kind} called', kind)} ({share(f'{kind} called by plain', kind)})"

    suggested = (
        share(name, "places") for name in ("coursewise", "chance", "popularity", "published")
    )
    found = (verdicts(kind) for kind in ("helpful", "other", "null other"))
    plans = f"{tally['impossible']} of {tally['plans']:,}"
    return [design, *suggested, *found, share("covered", "intervals"), plans]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--designs", nargs="+", choices=DESIGNS, default=list(DESIGNS))
    parser.add_argument("--grades", type=Path, help="a tidy grades file with numeric grades")
    parser.add_argument("--scale", nargs=3, type=float, default=(0, 100, 60))
    options = parser.parse_args()
    if options.grades:
        report_real(options.grades, Scale(*options.scale))
        return
    print("Synthetic data. In brackets: plain student fixed effects.\n")
    header = [
        "Design", "Suggestions that help", "Chance", "Popularity", "Published", "Helpful found",
        "Others called `helps`", "Called `helps` with no effects", "Interval covers",
        "Impossible plans",
    ]  # fmt: skip
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for design in options.designs:
        print("|", " | ".join(measure(design, range(100, 100 + options.seeds))), "|", flush=True)


if __name__ == "__main__":
    main()
