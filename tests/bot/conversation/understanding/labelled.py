"""Model-labelled messages about the synthetic university, and how many are understood.

Run as a module, it prints the scores and the misses.
"""

import csv
from functools import cache
from pathlib import Path

from bot.conversation.understanding.understand import understand
from tests.bot.conversation.understanding.catalogue import demo_finder

LANGUAGES = ("en", "zh-Hans", "zh-Hant")
SETS = ("development", "held_out")
ASKED_BY = {"atrisk": "teacher", "alerts": "teacher"} | dict.fromkeys(
    ("assoc", "clusters", "student"), "advisor"
)
finder = cache(demo_finder)


def messages(name):
    with Path(__file__).with_name(f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", restval="", quoting=csv.QUOTE_NONE))


def understood(message):
    """The command and the arguments, written as the labels are. Asking back is a miss."""
    roles = frozenset({ASKED_BY.get(message["command"], "student")})
    meant = understand(message["text"], finder(message["language"] != "en"), roles)
    arguments = ["/".join(sorted(ids)) for ids in meant.courses]
    arguments += [f"{k}={v:g}" for k in ("count", "credits") if (v := getattr(meant, k))]
    arguments += [f"{k}={v}" for k in ("student", "language") if (v := getattr(meant, k))]
    return meant.command or ("unsure" if meant.alternatives else "off_topic"), " ".join(arguments)


def is_right(message):
    return understood(message) == (message["command"], message["arguments"])


if __name__ == "__main__":
    for name in SETS:
        for language in LANGUAGES:
            some = [m for m in messages(name) if m["language"] == language]
            commands = sum(understood(m)[0] == m["command"] for m in some)
            misses = [m for m in some if not is_right(m)]
            whole = len(some) - len(misses)
            print(f"{name} {language}: of {len(some)}, command {commands}, with arguments {whole}")
            for m in misses:
                print(f"    {m['text']}  [{m['command']} {m['arguments']}] ->", *understood(m))
