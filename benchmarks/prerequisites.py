"""How much of a catalogue's prerequisites is read whole, and how fast.

    python -m benchmarks.prerequisites COURSES.csv... [--sample 200] [--skip 0]

Each file has course_id, course_title, credits and prerequisites, and may be gzipped. With --sample,
it prints readings of the held-out half of the distinct texts, for someone to judge.
"""

import argparse
import hashlib
import time
from collections import Counter
from pathlib import Path

import pandas as pd

from benchmarks.support.requirement_sketches import sketch
from engine.prerequisites import Requirement
from engine.prerequisites.catalogue import COLUMNS, Marking, read_requirements
from engine.scale import Scale
from storage.importing.options import Grading

# From the worst. A text counts as the first of these that any part of it is.
STATES = {
    "unread": "not fully read",
    "ambiguous": "read in several ways",
    "unlisted": "read whole, naming a code that the file lacks",
    "condition": "read whole, with a condition that records do not show",
}
CHECKABLE = "read whole, and checkable"


def state(need: Requirement) -> str:
    kinds = {part.kind for part in need.walk()}
    return next((name for kind, name in STATES.items() if kind in kinds), CHECKABLE)


def held_out(texts: set[str]) -> list[str]:
    """Half of them, in an order that is as good as random."""
    digests = {text: hashlib.sha256(f"0:{text}".encode()).digest() for text in texts}
    return sorted((t for t in texts if digests[t][0] % 2 == 0), key=lambda t: digests[t][1:])


def measure(path: Path, sample: int, skip: int) -> None:
    listed = pd.read_csv(path, dtype=str, keep_default_na=False).drop_duplicates("course_id")
    listed = listed.set_index("course_id")
    credits = pd.to_numeric(listed.credits, errors="coerce")
    courses = listed.reindex(columns=COLUMNS, fill_value="").assign(
        title=listed.course_title, credits=credits, credits_known=credits.notna(), repeatable=False
    )
    grading = Grading(scale="us-letter")
    against = {}, Scale(*grading.bounds), Marking(grading.word_marks)
    started = time.process_time()
    read_requirements(courses, *against)
    print(f"{path.name}: {len(courses)} courses in {time.process_time() - started:.1f} CPU-seconds")

    needs = read_requirements(courses.assign(corequisites="", excludes=""), *against)
    written = courses.prerequisites[courses.prerequisites != ""]
    readings = {text: needs.get(course, Requirement()) for course, text in written.items()}
    counts = Counter(state(readings[text]) for text in written)
    for name in (CHECKABLE, *reversed(STATES.values())):
        print(f"  {counts[name]:5} {counts[name] / len(written):6.1%}  {name}")
    for number, text in enumerate(held_out(set(readings))[skip : skip + sample], skip + 1):
        print(f"{number}. {' '.join(text.split())}\n   => {sketch(readings[text])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogues", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, default=0)
    parser.add_argument("--skip", type=int, default=0, help="those of earlier samples")
    arguments = parser.parse_args()
    for path in arguments.catalogues:
        measure(path, arguments.sample, arguments.skip)


if __name__ == "__main__":
    main()
