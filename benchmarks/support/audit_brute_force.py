"""Small random degrees, and their audit by trying everything. It shares no code with the engine."""

import random
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import combinations


@dataclass
class Case:
    credits: dict  # by course
    repeatable: set
    rules: list  # dicts: name, needs, n, pool, part_of, shares, min_grade
    passed: list  # (course, grade)
    under_way: list
    exceptions: list  # (requirement, action, course)


def random_case(seed, most_rules=7):
    draw = random.Random(seed)
    while len((case := _drawn(draw)).rules) > most_rules - 2 * len(case.repeatable):
        pass
    return case


def _drawn(draw):
    courses = [f"C{n}" for n in range(draw.randint(5, 6))]
    credits = {course: draw.choice([0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 1.5]) for course in courses}
    repeatable = {course for course in courses[:1] if draw.random() < 0.1}
    credits |= dict.fromkeys(repeatable, 3)
    rules = []

    def add(needs, part_of="", n=0, pool=None):
        pool = pool or draw.sample(
            courses, draw.randint(1, 2) if needs == "all" else draw.randint(3, 4)
        )
        graded = needs in ("all", "courses", "credits") and draw.random() < 0.15
        name = f"{draw.choice('ABCDEFG')}{len(rules)}"
        rules.append(
            {
                "name": name,
                "needs": needs,
                "n": n,
                "pool": pool,
                "part_of": part_of,
                "shares": [],
                "min_grade": 75 if graded else None,
            }
        )
        return name

    def grow(part_of, depth):
        needs = draw.choices(
            ["all", "courses", "credits", "parts", "average", "hand"],
            [3, 4, 4, 2 * (depth < 2), 0.5, 0.5],
        )[0]
        n = {"courses": draw.randint(1, 2), "credits": draw.randint(2, 5), "average": 72}.get(
            needs, 0
        )
        count = draw.randint(2, 3) if needs == "parts" else 0
        name = add(needs, part_of, n or draw.randint(1, max(count - 1, 1) + (draw.random() < 0.2)))
        if needs in ("courses", "credits") and depth < 2 and draw.random() < 0.15:
            count = draw.randint(1, 2)
        for _ in range(count):
            grow(name, depth + 1)
        if needs in ("courses", "credits", "parts") and draw.random() < 0.25:
            add(
                *draw.choice(
                    [("most credits", name, draw.randint(2, 5)), ("most courses", name, 1)]
                )
            )

    for _ in range(draw.randint(1, 3)):
        grow("", 0)
    for rule in rules:
        if draw.random() < 0.3:
            rule["shares"] = [draw.choice(["*", *(other["name"] for other in rules)])]
    for _ in range(draw.choice([0, 0, 1, 1, 2])):
        total = add(
            "credits",
            "",
            draw.randint(3, 9),
            draw.sample(courses, len(courses) - draw.randint(0, 1)),
        )
        rules[-1]["shares"] = ["*"]
        if draw.random() < 0.3:
            add("most credits", total, draw.randint(2, 5))
    share = draw.random()
    passed = [
        (c, draw.choice([65, 80, 90, None]))
        for c in [*courses, *repeatable]
        if draw.random() < share
    ]
    under_way = [course for course in courses if draw.random() < 0.3]
    exceptions = []
    for rule in rules:
        if draw.random() < (0.5 if rule["needs"] == "hand" else 0.08):
            action = "met" if rule["needs"] == "hand" else draw.choice(["met", "waive", "count"])
            exceptions.append(
                (rule["name"], action, draw.choice(rule["pool"] if action == "waive" else courses))
            )
    return Case(credits, repeatable, rules, passed, under_way, exceptions)


def rows_of(case):
    """As a registrar would write them: requirement, needs, courses, part_of, shares, min_grade."""
    words = {"all": "all", "hand": "by hand", "average": "average {n}"}
    words |= {f"most {unit}": f"at most {{n}} {unit}" for unit in ("credits", "courses")}
    return [
        (
            rule["name"],
            words.get(rule["needs"], "{n} {needs}").format(**rule),
            "" if rule["needs"] in ("parts", "hand") else "; ".join(rule["pool"]),
            rule["part_of"],
            "; ".join(rule["shares"]),
            str(rule["min_grade"] or ""),
        )
        for rule in case.rules
    ]


class Referee:
    def __init__(self, case):
        self.case = case
        self._ways = cache(self._every_way)
        self.rules = {rule["name"]: rule for rule in case.rules}
        self.above = {name: self._above(name) for name in self.rules}
        self.pools = [
            n for n, r in self.rules.items() if r["needs"] in ("all", "courses", "credits")
        ]
        self.met = {name for name, action, _ in case.exceptions if action == "met"}
        self.caps = [
            r for r in case.rules if r["needs"].startswith("most") and r["name"] not in self.met
        ]
        self._names = [*self.pools, *(cap["name"] for cap in self.caps)]
        self._after = cache(self._counting)

    def verdict(self):
        """The state, and the fewest credits missing."""
        case = self.case
        if self._fewest_assumed(case.passed, False) == 0:
            return "complete", 0
        later = self._with(case.passed, case.under_way)
        if self._fewest_assumed(later, True) == 0:
            return "if_passed", 0
        shop = [*case.credits, *(course for course in case.repeatable for _ in range(7))]
        least = self._fewest_assumed(self._with(later, shop), True)
        if least is None:
            return "incomplete", None
        choices = {
            taken for size in range(len(shop) + 1) for taken in combinations(sorted(shop), size)
        }
        best, too_few = self._price(shop), []
        for taken in sorted(choices, key=lambda taken: (-self._price(taken), taken)):
            if self._price(taken) < best and not any(Counter(taken) <= more for more in too_few):
                if self._fewest_assumed(self._with(later, taken), True) == least:
                    best = self._price(taken)
                else:
                    too_few.append(Counter(taken))
        return "incomplete", best

    def allows(self, names):
        """Whether one course may count for all of these."""
        hosts = {up for name in names for up in self.above[name] if up in self.pools}
        return hosts <= set(names) and all(self._share(a, b) for a, b in combinations(names, 2))

    def _price(self, courses):
        return sum(self.case.credits[course] for course in courses)

    def _with(self, held, more):
        mended = [(c, 100 if c in more and c not in self.case.repeatable else g) for c, g in held]
        had = {course for course, _ in held} - self.case.repeatable
        return mended + [(course, 100) for course in more if course not in had]

    def _above(self, name):
        whole = self.rules[name]["part_of"]
        return [whole, *self._above(whole)] if whole else []

    def _share(self, a, b):
        if a in self.above[b] or b in self.above[a]:
            return True
        for one, other in ((a, b), (b, a)):
            theirs = [other, *self.above[other]]
            for name in (one, *self.above[one]):
                shares = self.rules[name]["shares"]
                if name in shares if name in theirs else "*" in shares or set(shares) & set(theirs):
                    return True
        return False

    def _counted(self, name, course):
        return any(
            action == "count"
            and listed == course
            and at in self.pools
            and name in (at, *self.above[at])
            for at, action, listed in self.case.exceptions
        )

    def _takes(self, name, course, grade):
        floors = [self.rules[n]["min_grade"] for n in (name, *self.above[name])]
        floor = next((floor for floor in floors if floor), 0)
        listed = course in self.rules[name]["pool"] and (grade or 0) >= floor
        return listed or self._counted(name, course)

    def _every_way(self, course, grade):
        names = [name for name in self.pools if self._takes(name, course, grade)]
        sets = (set(some) for k in range(len(names) + 1) for some in combinations(names, k))
        ways = [way for way in sets if self.allows(way)]
        # Counting for less is pointless, unless it keeps clear of a cap.
        return [
            frozenset(way)
            for way in ways
            if not any(way < more and self._capped(way) == self._capped(more) for more in ways)
        ]

    def _capped(self, way):
        reached = {up for name in way for up in (name, *self.above[name])}
        return [cap["name"] for cap in self.caps if cap["part_of"] in reached]

    def _fewest_assumed(self, held, later):
        """Over every allocation. One is known by what each rule and cap has received."""
        names, after = self._names, self._after
        states = {tuple(frozenset() if self.rules[n]["needs"] == "all" else 0 for n in names)}
        for course, grade in held:
            ways = self._ways(course, grade)
            states = {after(state, course, way) for state in states for way in ways} - {None}
        tops = [name for name in self.rules if not self.above[name]]
        least = min(
            sum(self._assumed(top, dict(zip(names, state, strict=True)), later) for top in tops)
            for state in states
        )
        return least if least < 99 else None

    def _counting(self, state, course, way):
        found = []
        for name, got in zip(self._names, state, strict=True):
            rule = self.rules[name]
            worth = self.case.credits[course] if "credits" in rule["needs"] else 1
            if name in way:
                got = got | {course} if rule["needs"] == "all" else min(got + worth, rule["n"])
            elif name not in self.pools and course in rule["pool"]:
                got += worth * (name in self._capped(way))
                if got > rule["n"]:
                    return None
            found.append(got)
        return tuple(found)

    def _assumed(self, name, got, later):
        """How many averages and checks must be taken as met for this rule to be; 99 if none do."""
        rule, case = self.rules[name], self.case
        if name in self.met:
            return 0
        parts = sorted(
            self._assumed(r["name"], got, later)
            for r in case.rules
            if r["part_of"] == name and not r["needs"].startswith("most")
        )
        if rule["needs"] == "parts":
            return sum(parts[: rule["n"]])
        if rule["needs"] == "hand":
            return 1
        if rule["needs"] == "average":
            marks = [(case.credits[c], g) for c, g in case.passed if g and c in rule["pool"]]
            weight = sum(credits for credits, _ in marks)
            return int(not weight or sum(c * g for c, g in marks) < rule["n"] * weight)
        if rule["needs"] == "all":
            waived = {c for at, action, c in case.exceptions if (at, action) == (name, "waive")}
            return 0 if set(rule["pool"]) - waived <= got[name] else 99
        return sum(parts) if got[name] >= rule["n"] else 99
