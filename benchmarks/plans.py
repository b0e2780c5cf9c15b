"""Plans to graduation against a checker and a brute force, and CSPLib's curricula.

python -m benchmarks.plans [--cases 3000] [--curriculum FILE CREDITS]...

A curriculum has the columns course_id, credits and prerequisites. It goes through the real `sync`
and `export plans`, for a student who has taken none of it.
"""

import argparse
import csv
import io
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from engine.graduation.obstacles import plan_or_obstacle
from engine.graduation.situation import NoPlan
from tests.engine.graduation.reference import Case, fault, random_case, shortest
from tests.engine.graduation.situations import situation_of


def judged(seed):
    case = random_case(seed)
    plan, best = plan_or_obstacle(situation_of(case)), shortest(case)
    if isinstance(plan, NoPlan):
        return "a plan was missed" if best else "rightly no plan"
    if fault(case, plan.terms):
        return "broken"
    return "fewest terms and credits" if best == (len(plan.terms), plan.credits) else "not shortest"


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
    args = parser.parse_args()
    for verdict, count in Counter(map(judged, range(args.cases))).most_common():
        print(f"{verdict}: {count}")
    for path, most in args.curriculum:
        print(f"{Path(path).name} at {most} credits: {exported(Path(path), int(most))}")


if __name__ == "__main__":
    main()
