"""How often free text gets a right answer, judged by what the answer says.

python -m benchmarks.open_world DEMO_DIR [--answers FILE.jsonl] [--show right|missed|wrong]

DEMO_DIR comes from `coursewise demo --prepare-only`. The messages in data/open_world.tsv are
model-written and model-labelled, and a fifth of them cannot be answered. An answer is

right    if it is `ok` and holds every fact, or declines what cannot be answered;
missed   if it declines or asks back where it could have answered, asks back where it should have
         declined, or says which part of the message it left out;
wrong    if it is `ok` and lacks a fact, or answers what cannot be answered.

A fact is `NAME[:ARGUMENT]`, a method of `Facts`, or `~PATTERN`. With `^` before it, it must be in
the first line, and with `!` nowhere. --answers keeps the answers, or judges those that it holds.
Patterns can misjudge a reworded answer, so read what --show prints before quoting a figure.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.open_world_facts import PEOPLE, Facts

MESSAGES = Path(__file__).parent / "data" / "open_world.tsv"
DECLINED = {"no_data", "unsupported", "denied"}
VERDICTS = ("right", "missed", "wrong")

Answer = dict[str, Any]


class Item(NamedTuple):
    language: str
    role: str
    kind: str
    message: str
    facts: str


def read_items() -> list[Item]:
    lines = MESSAGES.read_text(encoding="utf-8").splitlines()
    return [Item(*line.split("\t")) for line in lines if not line.startswith("#")]


def ask(demo: Path, items: list[Item]) -> list[Answer]:
    answers: dict[Item, Answer] = {}
    for role, person in PEOPLE.items():
        own = [item for item in items if item.role == role]
        command = [sys.executable, "-m", "bot.cli", "--config", str(demo / "config.toml")]
        printed = subprocess.run(
            [*command, "ask", "--as", f"{role}:{person}", "--json", "-"],
            input="".join(f"/new\n/language auto\n{item.message}\n" for item in own),
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        ).stdout
        answers.update(zip(own, map(json.loads, printed.splitlines()[2::3]), strict=True))
    return [answers[item] for item in items]


def holds(fact: str, answer: Answer, facts: Facts) -> bool:
    if fact.startswith("!"):
        return not holds(fact[1:], answer, facts)
    text = answer["text"]
    if fact.startswith("^"):
        fact, text = fact[1:], text.partition("\n")[0]
    if fact.startswith("~"):
        return bool(re.search(fact[1:], text))
    name, *arguments = fact.split(":")
    if name == "file":
        return arguments[0] in str(answer["files"])
    patterns = getattr(facts, name)(*arguments)
    if not patterns:
        raise SystemExit(f"The demo holds nothing for {fact}: change the message's facts.")
    return all(re.search(pattern, text) for pattern in patterns)


def judge(item: Item, answer: Answer, facts: Facts) -> tuple[str, list[str]]:
    """The verdict, and the facts that the answer lacks."""
    status = answer["status"]
    if item.facts == "decline":
        return "right" if status in DECLINED else "wrong" if status == "ok" else "missed", []
    lacking = [fact for fact in item.facts.split(" ; ") if not holds(fact, answer, facts)]
    if status != "ok":
        return "missed", lacking
    return "wrong" if lacking else "right", lacking


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("demo", type=Path)
    parser.add_argument("--answers", type=Path)
    parser.add_argument("--show", choices=VERDICTS, action="append", default=[])
    options = parser.parse_args()
    items, facts = read_items(), Facts(options.demo / "exports")
    if options.answers and options.answers.exists():
        answers = [json.loads(line) for line in options.answers.read_bytes().splitlines()]
    else:
        answers = ask(options.demo, items)
        if options.answers:
            options.answers.write_text("".join(f"{json.dumps(answer)}\n" for answer in answers))

    counts: dict[tuple[str, str], Counter[str]] = {}
    for item, answer in zip(items, answers, strict=True):
        verdict, lacking = judge(item, answer, facts)
        for part in ("all", "unanswerable" if item.kind == "cannot" else "answerable"):
            counts.setdefault((item.language, part), Counter())[verdict] += 1
        if verdict in options.show:
            print(f"[{verdict}, {answer['status']}] {item.role}: {item.message}", *lacking)
            print(answer["text"], end="\n\n")
    for (language, part), count in sorted(counts.items()):
        shares = (f"{name} {count[name]} ({count[name] / count.total():.1%})" for name in VERDICTS)
        print(f"{language:8}{part:13}{count.total():4}:", ", ".join(shares))


if __name__ == "__main__":
    main()
