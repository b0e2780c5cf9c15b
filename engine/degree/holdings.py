"""What a student's record amounts to, now and once the courses under way are passed."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from engine.degree.layout import ANY_GRADE
from engine.degree.rules import Allowance, Catalogue, Degree, Holding, Record, Rule, State


class Sitting(NamedTuple):
    course: str
    credits: float | None  # what is not on record is not counted
    grade: float | None
    earns_credit: bool
    averaged: bool
    under_way: bool


def record_of(
    sittings: Iterable[Sitting], catalogue: Catalogue, allowances: tuple[Allowance, ...]
) -> Record:
    """Credit is earned once, by the best pass, unless the course is repeatable."""
    best: dict[object, Holding] = {}
    under_way: dict[object, Holding] = {}
    others = []
    for place, (course, credits, grade, earns_credit, averaged, is_open) in enumerate(sittings):
        key = place if course in catalogue.repeatable else course
        if is_open:
            under_way[key] = Holding(course, credits or 0)
        elif earns_credit or averaged:
            holding = Holding(course, credits or 0, grade, earns_credit, averaged)
            if earns_credit and key not in best:
                best[key] = holding
                continue
            if earns_credit and _mark(holding) >= _mark(best[key]):
                best[key], holding = holding, best[key]
            others += [holding._replace(earned=False)] * holding.averaged
    return Record((*best.values(), *others), tuple(under_way.values()), allowances)


def _mark(holding: Holding) -> float:
    return -inf if holding.grade is None else holding.grade


def earned(record: Record) -> list[Holding]:
    return [result for result in record.results if result.earned]


def expected(record: Record, catalogue: Catalogue) -> list[Holding]:
    """With the courses under way passed. A retake mends the grade, and earns nothing more."""
    held = earned(record)
    if not record.under_way:
        return held
    places = {holding.course: place for place, holding in enumerate(held)}
    for course, credits, *_ in record.under_way:
        if course in places and course not in catalogue.repeatable:
            held[places[course]] = Holding(course, held[places[course]].credits, ANY_GRADE)
        else:
            places[course] = len(held)
            held.append(Holding(course, credits, ANY_GRADE))
    return held


def average(rule: Rule, record: Record) -> float | None:
    points = weight = 0.0
    every = rule.all_but and not rule.courses
    for course, credits, grade, _, averaged in record.results:
        if averaged and grade is not None and (every or rule.lists(course)):
            points += credits * grade
            weight += credits
    return round(points / weight, 9) if weight else None


def fact_state(rule: Rule, degree: Degree, record: Record) -> State:
    """Of a rule that uses no course up: an average, or one checked by hand."""
    if rule.needs != "average":
        return "complete" if rule.granted else "incomplete"
    mean = average(rule, record)
    if rule.granted or (mean is not None and mean >= rule.amount):
        return "complete"
    first_marks = mean is None and any(rule.lists(each.course) for each in record.under_way)
    return "if_passed" if first_marks and rule.amount <= degree.pass_mark else "incomplete"
