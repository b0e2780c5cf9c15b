"""How much of a timetable is read whole, from the registrar's file to the meetings.

python -m benchmarks.timetables OFFERINGS... [--sample 20]
"""

import argparse
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import pandas as pd

from engine.planning.timetable.offerings import sections_of


def stored_offerings(path):
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.toml")
        config.touch()
        sync = ["-m", "bot.cli", "--config", config, "sync", "--no-train", path]
        subprocess.run([sys.executable, *sync], check=True, stdout=sys.stderr)
        with closing(sqlite3.connect(Path(folder, "coursewise.db"))) as store:
            return pd.read_sql("select * from offerings", store)


def in_words(meeting):
    clock = "-".join("{:02}:{:02}".format(*divmod(each, 60)) for each in meeting.clock or ())
    weeks = " ".join(str(each) for each in meeting.weeks if each)
    words = f"day {meeting.day + 1}", clock, ",".join(meeting.periods), weeks, meeting.room
    return " ".join(filter(None, words))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("offerings", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=0, help="readings to print, for checking")
    options = parser.parse_args()
    for path in options.offerings:
        offerings, start = stored_offerings(path), time.process_time()
        terms = [sections_of(rows) for _, rows in offerings.groupby("term")]
        seconds = time.process_time() - start
        timed = [s for term in terms for listed in term.values() for s in listed if s.text]
        states = Counter(section.state for section in timed)
        print(
            f"{path.name}: {len(offerings):,} sections stored, {len(timed):,} with a schedule; "
            f"{states['known']:,} read whole ({states['known'] / max(len(timed), 1):.2%}), "
            f"{states['unannounced']} to be announced, {states['unread']} unread; {seconds:.2f} s"
        )
        for text in sorted({section.text for section in timed if section.state == "unread"}):
            print(f"  unread: {text}")
        distinct = list({section.text: section for section in timed}.values())
        for each in random.Random(0).sample(distinct, min(options.sample, len(distinct))):
            print(f"  {each.component} {each.text} -> {'; '.join(map(in_words, each.meetings))}")


if __name__ == "__main__":
    main()
