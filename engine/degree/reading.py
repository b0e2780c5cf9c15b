"""From the rows of a requirements file to each programme's rules, with what is wrong in them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import inf
from typing import NamedTuple

from engine.degree.cells import Span, items, read_cohorts, read_needs
from engine.degree.pools import Pools
from engine.degree.rules import CAPS, EVERY, POOLS, USING_COURSES, Degree, Rule

DEEPEST = 12
UNSTATED = "?"  # the `needs` of a list whose amount a course-by-course plan does not give
NEEDS = (
    "all, N courses, N credits, N parts, all parts, at most N credits, at most N courses, "
    "average X or by hand"
)


class Row(NamedTuple):
    program: str
    requirement: str
    needs: str
    courses: str = ""
    part_of: str = ""
    shares: str = ""
    min_grade: str = ""
    cohorts: str = ""
    origin: str = ""  # its file and row, for messages
    from_plan: bool = False  # a row of the same name in a requirements file overrules it


class Remark(NamedTuple):
    row: Row
    text: str

    def __str__(self) -> str:
        place = f"{self.row.origin}: " if self.row.origin else ""
        return f'{place}{self.row.program}, "{self.row.requirement}": {self.text}.'


@dataclass(frozen=True)
class Edition:
    """The rules of the cohorts from `first` to `last`."""

    first: float
    last: float
    degree: Degree
    rows: dict[str, Row] = field(default_factory=dict)


@dataclass
class Reading:
    editions: list[Edition] = field(default_factory=list)
    faults: list[Remark] = field(default_factory=list)
    doubts: list[Remark] = field(default_factory=list)


def read_programme(
    rows: Sequence[Row], pools: Pools, mark_of: Callable[[str], float | None], pass_mark: float
) -> Reading:
    """`mark_of` gives a grade on the engine's scale. Cohorts with a faulty row get no edition."""
    reading = Reading()
    spans: dict[Row, list[Span]] = {}
    for row in rows:
        spans[row] = read_cohorts(row.cohorts) or []
        if not spans[row]:
            text = f'cohorts "{row.cohorts}" is not like 2024, 2020-2023 or 2024-'
            reading.faults.append(Remark(row, text))
    if reading.faults:
        return reading
    names = {row.requirement.casefold(): row.requirement for row in rows}
    planned = {row.requirement for row in rows if row.from_plan}
    edges = {edge for each in spans.values() for a, b in each for edge in (a, b + 1)}
    for first, end in pairwise(sorted({-inf, *edges, inf})):
        theirs = [row for row in rows if any(a <= first <= b for a, b in spans[row])]
        if planned and not any(row.cohorts or row.from_plan for row in theirs):
            continue  # the rows for all cohorts add to a plan, and these cohorts have none
        # A row without courses, for a list of the plans, holds only where the plan has that list.
        lacking = planned - {row.requirement for row in theirs if row.from_plan}
        theirs = [row for row in theirs if row.courses or row.requirement not in lacking]
        reader = _Reader(pools, mark_of, names)
        rules = reader.read(theirs)
        reading.doubts += reader.doubts
        # Before the first cohort that any row names, the rows for all need not make a whole.
        is_named = len(edges - {-inf, inf}) == 0 or any(row.cohorts for row in theirs)
        reading.faults += reader.faults + (reader.gaps if is_named else [])
        if rules and not reader.faults and not reader.gaps:
            unstated = tuple(name for name, row in reader.rows.items() if row.needs == UNSTATED)
            degree = Degree(rows[0].program, rules, pass_mark, unstated=unstated)
            reading.editions.append(Edition(first, end - 1, degree, reader.rows))
    reading.faults, reading.doubts = (
        [*dict.fromkeys(reading.faults)],
        [*dict.fromkeys(reading.doubts)],
    )
    return reading


class _Reader:
    """Of the rows that hold for one cohort."""

    def __init__(
        self, pools: Pools, mark_of: Callable[[str], float | None], names: dict[str, str]
    ) -> None:
        self._pools, self._mark_of, self._names = pools, mark_of, names
        self.rows: dict[str, Row] = {}
        self.faults: list[Remark] = []
        self.gaps: list[Remark] = []
        self.doubts: list[Remark] = []

    def read(self, rows: Iterable[Row]) -> tuple[Rule, ...]:
        for row in sorted(rows, key=lambda row: not row.from_plan):
            self._enter(row._replace(part_of=self._name(row, "part_of", row.part_of)))
        # A part falls away with its whole, where that is for other cohorts.
        lines = {name: self._line(row) for name, row in self.rows.items()}
        self.rows = {name: row for name, row in self.rows.items() if lines[name]}
        rules = {
            name: rule for name, row in self.rows.items() if (rule := self._rule(row, lines[name]))
        }
        if self.faults:
            return ()
        for name in sorted(rules, key=lambda name: -len(lines[name])):
            rules[name] = self._with_parts(rules[name], rules)
        return tuple(rules.values())

    def _fault(self, row: Row, text: str) -> None:
        self.faults.append(Remark(row, text))

    def _name(self, row: Row, column: str, name: str) -> str:
        if name and name not in self._names.values() and name.casefold() not in self._names:
            self._fault(row, f'{column} names "{name}", which is no requirement of {row.program}')
        return name if name in self._names.values() else self._names.get(name.casefold(), name)

    def _enter(self, row: Row) -> None:
        earlier = self.rows.get(row.requirement)
        if earlier and earlier.from_plan and not row.from_plan:
            row = row._replace(courses=row.courses or earlier.courses)
        elif earlier:
            same = ("needs", "part_of", "shares", "min_grade")
            if any(getattr(row, name) != getattr(earlier, name) for name in same):
                where = earlier.origin or "another row"
                self._fault(
                    row,
                    f"{where} says otherwise for the same cohort. Rename one, or its cohorts",
                )
            row = earlier._replace(courses=f"{earlier.courses};{row.courses}".strip(";"))
        self.rows[row.requirement] = row

    def _line(self, row: Row) -> list[Row]:
        line = [row]
        while line[-1].part_of:
            if line[-1].part_of not in self.rows:
                return []
            line.append(self.rows[line[-1].part_of])
            if len(line) > DEEPEST:
                self._fault(row, f"part_of leads in a circle, or more than {DEEPEST} deep")
                return []
        return line

    def _rule(self, row: Row, line: list[Row]) -> Rule | None:
        read = (
            ("credits", 0.0) if row.needs == UNSTATED and row.from_plan else read_needs(row.needs)
        )
        if read is None:
            self._fault(row, f'needs "{row.needs}" is none of: {NEEDS}')
            return None
        needs, amount = read
        if needs == "average":
            amount = self._mark(row, f"{amount:g}")
        shares = [
            name if name == EVERY else self._name(row, "shares", name) for name in items(row.shares)
        ]
        rule = Rule(
            row.requirement,
            needs,
            -1 if amount is None else amount,
            part_of=row.part_of,
            shares=tuple(sorted(shares)),
        )
        if needs in USING_COURSES and (floor := next((r for r in line if r.min_grade), None)):
            rule = replace(rule, min_grade=self._mark(floor, floor.min_grade))
        if needs in ("parts", "by_hand"):
            if row.courses:
                self._fault(row, f'"{row.needs}" takes no courses. Give them a row of their own')
            return rule
        if not row.courses:
            return replace(rule, all_but=needs == "average")
        pool = self._pools.read(row.courses, row.program)
        self.faults += [Remark(row, text) for text in pool.faults]
        self.doubts += [Remark(row, text) for text in pool.doubts]
        if needs == "all" and pool.all_but:
            self._fault(row, '"all" needs a list of courses, and not *')
        elif not (pool.courses or pool.all_but or pool.faults or needs in CAPS):
            self._fault(row, f'it can never be met, since "{row.courses}" leaves no course')
        return replace(rule, courses=pool.courses, all_but=pool.all_but)

    def _mark(self, row: Row, text: str) -> float | None:
        if (mark := self._mark_of(text)) is None:
            self._fault(row, f'"{text}" is no grade on this scale. Correct it, or [grading]')
        return mark

    def _with_parts(self, rule: Rule, rules: dict[str, Rule]) -> Rule:
        row = self.rows[rule.name]
        below = [each for each in rules.values() if each.part_of == rule.name]
        parts = [each for each in below if each.needs not in CAPS]
        if rule.needs in CAPS and not rule.part_of:
            self._fault(row, "a cap needs part_of, the requirement towards which it limits courses")
        if (parts and rule.needs == "all") or (
            below and rule.needs not in (*USING_COURSES, "parts")
        ):
            self._fault(
                row,
                f'"{row.needs}" can have no parts, yet "{below[0].name}" is one. Write "all parts"',
            )
        if rule.needs == "parts":
            if not parts or rule.amount > len(parts):
                text = f'it can never be met: it needs "{row.needs}", and has {len(parts)}'
                self.gaps.append(Remark(row, text))
            return replace(rule, amount=len(parts) if rule.amount < 0 else rule.amount)
        if rule.needs in POOLS and not row.courses and (inner := [*_pools_in(rule, rules)]):
            rule = _over(rule, inner)
        elif not row.courses and rule.needs in (*USING_COURSES, *CAPS):
            self._fault(row, f'"{row.needs}" needs courses. Write * for any course')
        return replace(rule, amount=max(rule.amount, 0))


def _pools_in(rule: Rule, rules: dict[str, Rule]) -> Iterator[Rule]:
    for part in rules.values():
        if part.part_of == rule.name:
            yield from [part] if part.needs in USING_COURSES else _pools_in(part, rules)


def _over(rule: Rule, parts: list[Rule]) -> Rule:
    """A pool that lists no courses takes those of its parts."""
    named = dict.fromkeys(course for part in parts for course in part.courses)
    all_but = any(part.all_but for part in parts)
    courses = (c for c in named if any(part.lists(c) for part in parts) != all_but)
    return replace(rule, courses=tuple(courses), all_but=all_but)
