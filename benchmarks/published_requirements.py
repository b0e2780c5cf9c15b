"""Writes published degree rules as requirements files, and checks that they mean the same.

python -m benchmarks.published_requirements --princeton MAJORS.json --taipei PROGRAMMES.json

Each conversion audits random transcripts beside a separate reading of the source's own form.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from engine.degree.audit import Auditor
from engine.degree.feasibility import unmeetable
from engine.degree.pools import Pools
from engine.degree.reading import Row, read_programme
from engine.degree.rules import Allowance, Catalogue, Holding, Record

Node = dict[str, Any]
TRANSCRIPTS = 25
NO_LIMIT = 99
TAIPEI = {"△": "校訂共同必修學分", "▲": "校訂專業必修學分", "★": "專業選修學分"}


class UnwritableError(Exception):
    pass


def auditor_of(rows: list[Row], credits: dict[str, float]) -> Auditor:
    reading = read_programme(rows, Pools({course: course for course in credits}, {}, {}), float, 0)
    catalogue = Catalogue(credits)
    if faults := reading.faults or unmeetable(reading.editions[0], catalogue):
        raise UnwritableError(str(faults[0]))
    return Auditor(reading.editions[0].degree, catalogue)


def nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("req_list", ()):
        yield from nodes(child)


def _renamed(node: Node, word: str) -> Node:
    children = {"req_list": [_renamed(child, word) for child in node.get("req_list", ())]}
    return {**node, "id": f"{node['id']} {word}", **(children if "req_list" in node else {})}


class Major:
    """A node is met by `min_needed` units. Once met, it gives its parent at most `max_counted`."""

    def __init__(self, tree: Node) -> None:
        self.tree = tree
        listed = {code for node in nodes(tree) for code in node.get("course_list", ())}
        # The file has no catalogue, so each pattern gets some made-up courses.
        stems = {code.rstrip("*") for code in listed if "*" in code}
        made_up = {f"{s}3"[: s.index(" ") + 2] + f"9{n}" for s in stems for n in range(10)}
        self.courses = sorted({code for code in listed if "*" not in code} | made_up)
        numbers = count(1)
        for node in nodes(tree):
            node["id"] = f"{next(numbers)} {node.get('name') or ''}".strip().replace(";", ",")
            for child in node.get("req_list", ()):
                child["twice"] = child.get("double_counting_allowed", node.get("twice"))

    def matching(self, node: Node, key: str) -> set[str]:
        stems = tuple(code.rstrip("*") for code in node.get(key, ()) if "*" in code)
        return {c for c in self.courses if c in node.get(key, ()) or c.startswith(stems)}

    def pool(self, node: Node) -> set[str]:
        if "req_list" in node:
            return {course for child in node["req_list"] for course in self.pool(child)}
        return self.matching(node, "course_list") - self.matching(node, "excluded_course_list")

    def most(self, node: Node) -> int:
        limit = node.get("max_counted")
        return limit if isinstance(limit, int) else NO_LIMIT

    def least(self, node: Node) -> int:
        if isinstance(need := node.get("min_needed", "ALL"), int):
            return need
        if "req_list" in node:
            return sum(min(self.most(child), self.whole(child)) for child in node["req_list"])
        return self.whole(node)

    def whole(self, node: Node) -> int:
        if "req_list" in node:
            return sum(min(self.most(child), self.whole(child)) for child in node["req_list"])
        codes = node.get("course_list", ["one check"])
        if any("*" in code for code in codes):  # nobody is asked for all of a pattern
            return self.most(node) if self.most(node) < NO_LIMIT else node["min_needed"]
        return len(codes)

    def rows(self, node: Node, part_of: str = "") -> Iterator[Row]:
        def row(needs: str, courses: str = "") -> Row:
            return Row("P", node["id"], needs, courses, part_of, "*" if node["twice"] else "")

        need, children = max(self.least(node), 1), node.get("req_list", [])
        if "dist_req" in node:
            raise UnwritableError("asks for a distribution area, whose courses the file omits")
        if "course_list" in node:
            codes = [code.replace("**", "*").replace("**", "*") for code in node["course_list"]]
            barred = sorted(self.matching(node, "excluded_course_list"))
            yield row(f"{need} courses", "; ".join(codes + [f"not {code}" for code in barred]))
        elif not children:
            yield row("by hand")
        elif need == 1 or all(self.most(child) == 1 for child in children):
            yield row(f"{need} parts")
            for child in children:
                yield from self.rows(child, node["id"])
        elif bundles := [c for c in children if "req_list" in c and self.most(c) == 1]:
            # A bundle counts as one course: either it and one course fewer, or do without it.
            rest = {**node, "req_list": [child for child in children if child is not bundles[0]]}
            yield row("1 part")
            yield from self.rows(_renamed(rest, "without"), node["id"])
            yield Row("P", both := f"{node['id']} with bundle", "all parts", "", node["id"])
            yield from self.rows(bundles[0], both)
            yield from self.rows(_renamed({**rest, "min_needed": need - 1}, "beside"), both)
        else:
            yield row(f"{need} courses", "; ".join(sorted(self.pool(node))))
            yield from self._within(node, node["id"], need)

    def _within(self, node: Node, pool: str, need: int) -> Iterator[Row]:
        """The children of a node that counts courses are its caps and its minimums."""
        children = node["req_list"]
        for child in children:
            others = [other for other in children if other is not child]
            least, own = self.least(child), self.pool(child)
            if self.most(child) < need:
                free = [self.pool(other) for other in others if self.most(other) >= need]
                if capped := sorted(own.difference(*free)):
                    most = f"at most {self.most(child)} courses"
                    yield Row("P", f"Cap {child['id']}", most, "; ".join(capped), pool)
            if is_due := least > 1 and sum(map(self.most, others)) < need:
                yield Row("P", child["id"], f"{least} courses", "; ".join(sorted(own)), pool)
            if "req_list" in child:
                rows = self._within(child, pool, need)
                for row in rows:
                    is_minimum = is_due and not row.needs.startswith("at most")
                    yield row._replace(part_of=child["id"]) if is_minimum else row

    def fewest_further(self, held: set[str], granted: set[str]) -> int | None:
        """By the tree itself, a variable for each course and list."""
        upper: list[float] = []
        rows: list[tuple[dict[int, float], float]] = []  # each sum is at most its number

        def new(most: float) -> int:
            upper.append(most)
            return len(upper) - 1

        has = {course: new(1) for course in self.courses}
        spent: dict[tuple[str, str], dict[int, float]] = {}

        def gives(node: Node, pool: str) -> tuple[int, int]:
            children = node.get("req_list", [])
            counts_courses = self.least(node) > 1 and any(self.most(c) > 1 for c in children)
            pool = pool or (node["id"] if counts_courses else "")
            if children:
                units = [gives(child, pool)[0] for child in children]
            elif "course_list" in node:
                units = []
                for course in sorted(self.pool(node)):
                    units.append(new(1))
                    purse = (pool or node["id"]) if node["twice"] else ""
                    spent.setdefault((course, purse), {has[course]: -1})[units[-1]] = 1
            else:
                units = [new(int(node["id"] in granted))]
            given, met = new(self.most(node)), new(1)
            rows.append(({given: 1, **dict.fromkeys(units, -1)}, 0))
            rows.append(({met: self.least(node), **dict.fromkeys(units, -1)}, 0))
            rows.append(({given: 1, met: -NO_LIMIT}, 0))
            return given, met

        for child in self.tree["req_list"]:
            rows.append(({gives(child, "")[1]: -1}, -1))
        rows += [(terms, 0) for terms in spent.values()]
        matrix = np.zeros((len(rows), len(upper)))
        for number, (terms, _) in enumerate(rows):
            matrix[number, list(terms)] = list(terms.values())
        costs = np.zeros(len(upper))
        costs[[has[course] for course in self.courses if course not in held]] = 1
        limits = LinearConstraint(matrix, ub=[most for _, most in rows])
        found = milp(costs, constraints=limits, integrality=1, bounds=Bounds(0, upper))
        return round(found.fun) if found.success else None


def princeton(path: Path) -> None:
    majors, same, states = json.loads(path.read_text(encoding="utf-8")), 0, Counter[str]()
    for code, tree in majors.items():
        major, draw = Major(tree), random.Random(code)
        try:
            rows = [row for child in tree["req_list"] for row in major.rows(child)]
            auditor = auditor_of(rows, dict.fromkeys(major.courses, 1.0))
            by_hand = {row.requirement for row in rows if row.needs == "by hand"}
            allowances = tuple(Allowance(name, "met") for name in by_hand)
            for _ in range(TRANSCRIPTS):
                # A cheapest way to the degree, from a random start, with up to two courses lost.
                held = draw.sample(major.courses, draw.randint(0, min(14, len(major.courses))))
                start = Record(tuple(Holding(course, 1) for course in held), (), allowances)
                if draw.random() < 0.7:
                    held += auditor.audit(start).further
                    held = draw.sample(held, max(len(held) - draw.randint(0, 2), 0))
                ours = auditor.verdict(Record(tuple(Holding(c, 1) for c in held), (), allowances))
                if ours.credits_missing != (theirs := major.fewest_further({*held}, by_hand)):
                    raise UnwritableError(f"differs: {ours.credits_missing} missing, not {theirs}")
                states[ours.state] += 1
            same += 1
        except UnwritableError as reason:
            print(f"  {code}: {reason}")
    print(
        f"Princeton: {same} of {len(majors)} majors written and alike. Transcripts: {dict(states)}"
    )


def taipei(path: Path) -> None:
    programmes = json.loads(path.read_text(encoding="utf-8"))
    degrees = {
        name: p for name, p in programmes.items() if int(p["credits"]["最低畢業學分數"]) > 100
    }
    same, short, states = 0, [], Counter[str]()
    for name, programme in degrees.items():
        asked = {word: float(credits) for word, credits in programme["credits"].items()}
        credits = {f"N{n}": float(c["credit"] or 0) for n, c in enumerate(programme["courses"])}
        signs = dict(zip(credits, (course["type"] for course in programme["courses"]), strict=True))
        for sign, word in TAIPEI.items():
            # Where the list is short of its own minimum, made-up courses stand for the unlisted.
            lacking = int(asked[word] - sum(credits[c] for c in credits if signs[c] == sign))
            short += [name] * (lacking > 0 and name not in short)
            for number in range(lacking):
                credits[code := f"X{len(credits)}-{number}"], signs[code] = 1, sign
        for number in range(10):  # other departments' courses, which count as free electives
            credits[f"F{number}"], signs[f"F{number}"] = 3, "☆"
        lists = {sign: "; ".join(c for c in credits if signs[c] == sign) for sign in TAIPEI}
        total, wider = asked["最低畢業學分數"], asked["專業選修學分"] + asked["跨域及自由選修學分"]
        optional = "; ".join(course for course in credits if signs[course] in "★☆")
        rows = [
            Row(name, "最低畢業學分", f"{total:g}學分", "*", shares="*"),
            *(
                Row(name, TAIPEI[sign], f"{asked[TAIPEI[sign]]:g}學分", lists[sign])
                for sign in "△▲"
            ),
            Row(name, "選修", f"{wider:g}學分", optional),
            Row(name, "專業選修", f"{asked['專業選修學分']:g}學分", lists["★"], "選修"),
        ]
        auditor, draw, alike = auditor_of(rows, credits), random.Random(name), True
        for _ in range(4 * TRANSCRIPTS):
            share = min(1, wider / sum(credits[c] for c in credits if signs[c] in "★☆") * 1.1)
            held = [c for c in credits if draw.random() < (share if signs[c] in "★☆" else 0.99)]
            sums = {
                some: sum(credits[c] for c in held if signs[c] in some)
                for some in (*TAIPEI, "★☆", "△▲★☆")
            }
            enough = all(sums[sign] >= asked[word] for sign, word in TAIPEI.items())
            enough &= sums["★☆"] >= wider and sums["△▲★☆"] >= total
            state = auditor.verdict(Record(tuple(Holding(c, credits[c]) for c in held))).state
            alike &= enough == (state == "complete")
            states[state] += 1
        same += alike
    print(f"Taipei Tech: {same} of {len(degrees)} written and alike. Transcripts: {dict(states)}")
    print(f"  {len(programmes) - len(degrees)} entries are lists of general courses, not degrees.")
    print(f"  {len(short)} list fewer credits in a category than they ask for.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--princeton", type=Path)
    parser.add_argument("--taipei", type=Path)
    options = parser.parse_args()
    if options.princeton:
        princeton(options.princeton)
    if options.taipei:
        taipei(options.taipei)


if __name__ == "__main__":
    main()
