"""What /find answers to interests on real catalogues, and how fast it is with 5,000 courses.

python -m benchmarks.search FOLDER --en COURSES OFFERINGS --zh OFFERINGS
"""

import argparse
import asyncio
import csv
import gc
import gzip
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from bot.access import Gate
from bot.conversation.request import Request
from bot.conversation.service import Conversation
from bot.settings.config import Settings, load_settings
from bot.settings.meaning import Meaning
from bot.sync.pipeline import sync
from storage.database import open_store
from storage.encryption.cipher import Cipher

INTERESTS = Path(__file__).parent / "data" / "interests.txt"
TOP = 5
LARGE = 5000
CONDITIONS = ("day=fri", "noday=fri after=10:00", "credits=12", "open=1", "view=earliest")

Row = dict[str, str]


def read(path: Path) -> list[Row]:
    opening = gzip.open if path.suffix == ".gz" else open
    with opening(path, "rt", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: Sequence[Row]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


async def imported(folder: Path, paths: Sequence[Path], term: str) -> Settings:
    """With one synthetic student, enrolled in `term`, to ask the questions."""
    grade = {"student_id": "S1", "term": term, "course_id": "NONE", "grade": ""}
    settings, began = load_settings(folder / "config.toml"), time.process_time()
    await sync(settings, [write(folder / "grades.csv", [grade]), *paths])
    print(f"{folder.name}: synced in {time.process_time() - began:.0f} CPU-seconds", flush=True)
    return settings


@asynccontextmanager
async def talking(settings: Settings) -> AsyncIterator[Conversation]:
    async with open_store(settings.store_url) as store:
        cipher = Cipher.from_file(settings.path(settings.storage.key_file))
        yield Conversation(Gate(store, cipher, settings))


async def print_answers(settings: Settings, interests: Sequence[str]) -> None:
    no_model = settings.model_copy(update={"meaning": Meaning(folder="no model")})
    for name, each in (("meaning and keywords", settings), ("keywords alone", no_model)):
        print(f"\n== {name}")
        async with talking(each) as conversation:
            for interest in interests:
                text = str(Request("find", interest))
                reply = await conversation.respond_as("student", "S1", text, language="en")
                head, *rest = reply.text.splitlines()
                top = [line.split(" · ")[0] for line in rest if line.startswith("•")][:TOP]
                print(f"{interest}: {head}", *top, sep="\n    ", flush=True)


def enlarged(folder: Path, courses: Path, offerings: Path) -> list[Path]:
    """The same courses again under other codes, up to LARGE."""
    every = list({row["course_id"]: row for row in read(courses)}.values())

    def copy(row: Row, number: int) -> Row:
        return row | {"course_id": row["course_id"] + "X" * number}

    rows = [copy(row, n // len(every)) for n, row in enumerate(islice(cycle(every), LARGE))]
    kept, sections = {row["course_id"] for row in rows}, read(offerings)
    copies = (copy(row, n) for n in range(LARGE // len(every) + 1) for row in sections)
    listed = [row for row in copies if row["course_id"] in kept]
    return [write(folder / "courses.csv", rows), write(folder / "offerings.csv", listed)]


async def print_speed(settings: Settings, interests: Sequence[str]) -> None:
    """Whole messages, crisis check included. No interest is asked twice."""
    kinds: dict[str, Iterable[str]] = {
        "an interest": interests,
        "an interest and conditions": [
            f"{interest} basics {condition}"
            for interest, condition in zip(interests, cycle(CONDITIONS))
        ],
        **{condition: [condition] * 10 for condition in CONDITIONS},
    }
    async with talking(settings) as conversation:
        await conversation.respond_as("student", "S1", "/find warming up open=1")
        gc.freeze()  # as the server does
        for kind, asked in kinds.items():
            spent = []
            for words in asked:
                began = time.perf_counter(), time.process_time()
                await conversation.respond_as("student", "S1", f"/find {words}")
                spent.append((time.perf_counter() - began[0], time.process_time() - began[1]))
            clock, cpu = np.percentile(spent, 95, axis=0) * 1000
            print(f"{kind}: p95 {clock:.0f} ms, {cpu:.0f} ms of CPU", flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the stores, which later runs use again")
    parser.add_argument("--en", nargs=2, type=Path, help="an English catalogue and its offerings")
    parser.add_argument("--zh", nargs="+", type=Path, help="the files of a Chinese catalogue")
    parser.add_argument("--en-term", default="2025-1", help="the term before those offerings")
    parser.add_argument("--zh-term", default="108-2")
    parser.add_argument("--interests", type=Path, default=INTERESTS)
    parser.add_argument("--speed", action="store_true", help="time the English one, enlarged")
    given = parser.parse_args()
    lines = given.interests.read_text(encoding="utf-8").splitlines()
    interests = [line.split("\t") for line in lines if not line.startswith("#")]
    if given.speed:
        folder = given.folder / "large"
        settings = await imported(folder, enlarged(folder, *given.en), given.en_term)
        await print_speed(settings, [text for _, text in interests])
        return
    for name, paths, term in (("en", given.en, given.en_term), ("zh", given.zh, given.zh_term)):
        if paths:
            settings = await imported(given.folder / name, paths, term)
            await print_answers(settings, [text for of, text in interests if of == name])


if __name__ == "__main__":
    asyncio.run(main())
