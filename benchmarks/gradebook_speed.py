"""Times a synthetic term's gradebooks, from the file to forecasts and alerts.

python -m benchmarks.gradebook_speed [--students 13400]
"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from bot.settings.config import load_settings
from bot.sync.pipeline import bring_in_step, sync
from storage.database import open_store
from storage.sync.applying import import_files

COURSES_EACH, ITEMS, MARKED, CLASS_SIZE = 5, 15, 9, 60
TERMS = ("2025-1", "2025-2", "2026-1")


def grades(students, random):
    student, step, slot = np.indices((students, len(TERMS), COURSES_EACH)).reshape(3, -1)
    course = pd.Series((student // CLASS_SIZE * len(TERMS) + step) * COURSES_EACH + slot).astype(
        str
    )
    marks = 76 + random.normal(0, 8, students)[student] + random.normal(0, 8, len(student))
    return pd.DataFrame(
        {
            "student_id": "s" + pd.Series(student).astype(str),
            "term": np.array(TERMS)[step],
            "course_id": "C" + course,
            "teacher_id": "T" + course,
            "grade": np.where(step < len(TERMS) - 1, marks.clip(0, 100).round(), np.nan),
        }
    )


def scores(enrolments, random):
    rows = enrolments[["student_id", "term", "course_id"]].merge(
        pd.Series(range(ITEMS), name="number"), how="cross"
    )
    done = (rows.number < MARKED) & (random.random(len(rows)) > 0.04)
    score = np.where(done, random.normal(75, 13, len(rows)).clip(0, 100).round(), np.nan)
    return rows.assign(item="Lab " + rows.pop("number").astype(str), score=score, max_score=100)


async def measure(folder, students):
    random, settings = np.random.default_rng(0), load_settings(folder / "config.toml")
    records = grades(students, random)
    records.to_csv(folder / "grades.csv", index=False)
    await sync(settings, [folder / "grades.csv"])
    now = records[records.grade.isna()]
    one = now[now.course_id == now.course_id.iloc[0]]
    for name, enrolments in (("every class", now), ("one class", one), ("one class again", one)):
        rows, file = scores(enrolments, random), folder / "work.csv"
        rows.to_csv(file, index=False)
        async with open_store(settings.store_url) as store, store.lock("sync"):
            start, cpu = time.perf_counter(), time.process_time()
            await import_files(store, [file], settings.grading, settings.exports)
            stored = time.perf_counter()
            await bring_in_step(store, settings, train=False)
        end = time.perf_counter()
        print(
            f"{name}, {len(rows):,} scores: {end - start:.1f} s ({stored - start:.1f} to import, "
            f"{end - stored:.1f} to publish and alert); {time.process_time() - cpu:.1f} s of CPU"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=13_400)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "config.toml").write_text('[forecast]\nmethod = "effects"\n')
        asyncio.run(measure(Path(scratch), parser.parse_args().students))
