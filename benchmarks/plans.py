"""Plans to graduation against a checker and a brute force, and CSPLib's curricula.

python -m benchmarks.plans [--cases 3000] [--large 20] [--curriculum FILE CREDITS]...

A curriculum has the columns course_id, credits and prerequisites. It goes through the real `sync`
and `export plans`, for a student who has taken none of it.
"""

import argparse
import csv
import io
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from benchmarks.support.plan_reference import Case, fault, random_case, shortest
from benchmarks.support.plan_situations import situation_of
from engine.graduation.obstacles import plan_or_obstacle
from engine.graduation.situation import NoPlan
from engine.graduation.wishes import MOST_TERMS


def judged(seed):
    case = random_case(seed)
    plan, best = plan_or_obstacle(situation_of(case)), shortest(case)
    if isinstance(plan, NoPlan):
        return "a plan was missed" if best else "rightly no plan"
    if fault(case, plan.terms):
        return "broken"
    return "fewest terms and credits" if best == (len(plan.terms), plan.credits) else "not shortest"


def large_case(seed):
    """A first-year's whole degree: 24 required courses and three pools, in a catalogue of 2,000."""
    draw, codes = random.Random(seed), [f"C{n:04}" for n in range(2000)]
    rules = [("Core", "all", 0, codes[:24], None), ("Depth", "credits", 21, codes[24:100], None)]
    rules += [
        ("Breadth", "courses", 3, codes[100:160], None),
        ("Arts", "courses", 2, codes[160:400], None),
    ]
    case = Case({code: draw.choice((2, 3, 3, 4)) for code in codes}, rules, 18, total=124)
    for place, code in enumerate(codes):
        case.hours[code] = draw.sample(range(8, 22), draw.randint(1, 2))
        if draw.random() < 0.4:
            case.seasons[code] = {draw.randint(0, 1)}
        if place > 5 and draw.random() < 0.6:
            earlier = draw.sample(codes[: min(place, 100)], 2)
            case.needs[code] = "of", draw.randint(1, 2), [("before", c, None) for c in earlier]
    return case, {code: draw.random() for code in codes[24:100]}


def timed(count):
    seconds, unproven = [], 0
    for case, liking in map(large_case, range(count + 1)):
        situation, began = situation_of(case, MOST_TERMS, liking=liking), time.process_time()
        unproven += not plan_or_obstacle(situation, seconds=60).proven
        seconds.append(time.process_time() - began)
    seconds = sorted(seconds[1:])  # the first loads the solver
    return f"CPU median {median(seconds):.2f} s, most {seconds[-1]:.2f} s; {unproven} cut short"


def exported(path, most):
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    codes = [row["course_id"] for row in rows]
    files = {
        "config.toml": f"[planning]\nmax_credits = {most}\n",
        "grades.csv": "student_id,term,course_id,grade\nS1,2025-1,X1,80\nS1,2025-2,X2,80\n",
        "students.csv": "student_id,program\nS1,P\n",
        "requirements.csv": f"program,requirement,needs,courses\nP,All,all,{'; '.join(codes)}\n",
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        command = [sys.executable, "-m", "bot.cli", "--config", f"{folder}/config.toml"]
        subprocess.run([*command, "sync", path, *Path(folder).glob("*.csv")], check=True)
        table = subprocess.check_output([*command, "export", "plans"], text=True)
    planned = list(csv.DictReader(io.StringIO(table)))
    labels = sorted({row["term"] for row in planned})
    terms = [[row["course_id"] for row in planned if row["term"] == label] for label in labels]
    credits = {row["course_id"]: int(row["credits"]) for row in rows}
    case = Case(credits, [("All", "all", 0, codes, None)], most)
    for row in rows:
        earlier = [("before", code, None) for code in row["prerequisites"].split(" and ") if code]
        case.needs[row["course_id"]] = "of", len(earlier), earlier
    return f"{len(terms)} terms ({labels[0]} to {labels[-1]}); fault: {fault(case, terms)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=3000)
    parser.add_argument("--curriculum", nargs=2, action="append", default=[])
    parser.add_argument("--large", type=int, default=20)
    args = parser.parse_args()
    for verdict, count in Counter(map(judged, range(args.cases))).most_common():
        print(f"{verdict}: {count}")
    if args.large:
        print(f"{args.large} whole degrees from 2,000 courses: {timed(args.large)}")
    for path, most in args.curriculum:
        print(f"{Path(path).name} at {most} credits: {exported(Path(path), int(most))}")


if __name__ == "__main__":
    main()
