"""What a programme asks of one cohort, and what a student holds against it.

Course ids are the codes now in use, and grades are on the engine's scale, where high is good.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

Needs = Literal[
    "all", "courses", "credits", "parts", "most_courses", "most_credits", "average", "by_hand"
]  # fmt: skip
Action = Literal["met", "waive", "count"]
State = Literal["complete", "if_passed", "incomplete"]

POOLS = ("courses", "credits")
USING_COURSES = ("all", *POOLS)
CAPS = ("most_courses", "most_credits")
EVERY = "*"


@dataclass(frozen=True)
class Rule:
    name: str
    needs: Needs
    amount: float = 0  # courses, credits, parts or the average
    courses: tuple[str, ...] = ()
    all_but: bool = False  # it takes every course except `courses`
    part_of: str = ""
    shares: tuple[str, ...] = ()
    min_grade: float | None = None
    # What exceptions made of it for one student:
    granted: bool = False
    counted: tuple[str, ...] = ()  # these count whatever the list and the grade say
    waived: tuple[str, ...] = ()

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self.courses)

    def lists(self, course: str) -> bool:
        return (course in self._listed) != self.all_but or course in self.counted

    def takes(self, course: str, grade: float | None) -> bool:
        """A pass without a mark does not show that `min_grade` was reached."""
        if self.min_grade is None or course in self.counted:
            return self.lists(course)
        return grade is not None and grade >= self.min_grade and self.lists(course)


class Allowance(NamedTuple):
    """A row of the exceptions file."""

    requirement: str
    action: Action
    course: str = ""


@dataclass(frozen=True)
class Degree:
    program: str
    rules: tuple[Rule, ...]
    pass_mark: float = 0
    inferred: bool = False  # from the curriculum and past graduates, for want of a file
    unstated: tuple[str, ...] = ()  # rules for which the file lists courses but gives no amount

    @cached_property
    def named(self) -> dict[str, Rule]:
        return {rule.name: rule for rule in self.rules}

    def under(self, name: str = "") -> list[Rule]:
        """The parts of a rule, without its caps. By default, the rules that make the degree."""
        return [rule for rule in self.rules if rule.part_of == name and rule.needs not in CAPS]

    def lineage(self, rule: Rule) -> Iterator[Rule]:
        """The rule, then what it is part of, and so on up."""
        yield rule
        while rule.part_of:
            rule = self.named[rule.part_of]
            yield rule

    def share(self, first: Rule, second: Rule) -> bool:
        """Whether a course may count for both. What a rule shares, its parts share too."""
        lines = list(self.lineage(first)), list(self.lineage(second))
        for own, other in (lines, lines[::-1]):
            names = {rule.name for rule in other}
            for rule in own:
                if rule.name in names:  # of which both are parts: only if it names itself
                    if rule.name in rule.shares:
                        return True
                elif EVERY in rule.shares or names.intersection(rule.shares):
                    return True
        return False

    def allowing(self, allowances: tuple[Allowance, ...]) -> "Degree":
        """As it holds for a student with these exceptions."""
        rules = dict(self.named)
        for name, action, course in sorted(allowances):
            if (rule := rules.get(name)) is None:
                continue
            if action == "met":
                rules[name] = replace(rule, granted=True)
            elif action == "waive" and rule.needs == "all" and course in rule.courses:
                rest = tuple(listed for listed in rule.courses if listed != course)
                rules[name] = replace(rule, courses=rest, waived=(*rule.waived, course))
            elif action == "count" and rule.needs in USING_COURSES:
                for above in (rules[each.name] for each in self.lineage(rule)):
                    if above.needs in USING_COURSES:
                        rules[above.name] = replace(above, counted=(*above.counted, course))
        return replace(self, rules=tuple(rules.values()))


@dataclass(frozen=True)
class Version:
    first: int | None  # cohort; None is open
    last: int | None
    degree: Degree


@dataclass(frozen=True)
class Programme:
    versions: tuple[Version, ...]  # those from the files before those inferred

    @property
    def newest(self) -> Degree:
        return max(self.versions, key=lambda v: (not v.degree.inferred, v.last or inf)).degree

    def of(self, cohort: str) -> Degree | None:
        """A cohort that names no year follows the newest rules."""
        year = year_of(cohort) or inf
        return next(
            (v.degree for v in self.versions if (v.first or 0) <= year <= (v.last or inf)), None
        )


def year_of(cohort: str) -> int | None:
    found = re.search(r"\d{4}", cohort) or re.search(r"\d{2,3}", cohort)
    return int(found[0]) if found else None


@dataclass(frozen=True)
class Catalogue:
    credits: dict[str, float]  # of every course
    repeatable: frozenset[str] = frozenset()


class Holding(NamedTuple):
    """A result. A course earns credit in one of them, or in every pass if it is repeatable."""

    course: str
    credits: float
    grade: float | None = None
    earned: bool = True
    averaged: bool = True  # under the retake rule


@dataclass(frozen=True)
class Record:
    results: tuple[Holding, ...] = ()
    under_way: tuple[Holding, ...] = ()  # without grades
    allowances: tuple[Allowance, ...] = ()
