"""Small seeded cases, with a checker and a brute force that import nothing from the product.

A prerequisite is ("before", course, least mark), ("beside", course), ("credits", n),
("not", course) or ("of", n, parts). A rule is (name, needs, amount, courses, least mark).
"""

import random
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, combinations, product

TERMS = 7
NEW_MARK = 100


@dataclass(eq=False)
class Case:
    credits: dict
    rules: list
    most: int
    needs: dict = field(default_factory=dict)
    seasons: dict = field(default_factory=dict)  # of 0 and 1; term 0 is in season 0
    listed: set = field(default_factory=set)  # the first term's offerings, if any
    hours: dict = field(default_factory=dict)  # in the first term: a course needs one of its hours
    passed: dict = field(default_factory=dict)
    under_way: set = field(default_factory=set)
    rooms: dict = field(default_factory=dict)  # lighter terms
    pins: dict = field(default_factory=dict)
    total: int = 0  # credits of any kind

    @property
    def start(self):
        return self.passed | dict.fromkeys(self.under_way, NEW_MARK)


def random_case(seed):
    draw = random.Random(seed)
    codes = [f"C{n}" for n in range(draw.randint(4, 8))]
    case = Case({code: draw.choice((1, 2, 3, 3, 4)) for code in codes}, [], draw.randint(4, 9))
    for place, code in enumerate(codes):
        if draw.random() < 0.3:
            case.seasons[code] = {draw.randint(0, 1)}
        if place and draw.random() < 0.6:
            case.needs[code] = _random_need(draw, codes[:place], codes[place + 1 :])
        if draw.random() < 0.5:
            case.hours[code] = draw.sample(range(8, 12), draw.randint(1, 2))
        if draw.random() < 0.15:
            case.passed[code] = draw.choice((65, 85))
        elif draw.random() < 0.1:
            case.under_way.add(code)
    if draw.random() < 0.4:
        case.listed = set(draw.sample(codes, len(codes) - 2))
    case.rules.append(("Core", "all", 0, draw.sample(codes, draw.randint(1, 3)), _mark(draw)))
    free = [code for code in codes if code not in case.rules[0][3]]
    for name in ("Depth", "Breadth")[: draw.randint(0, 2)]:
        needs, amount = draw.choice((("courses", 1), ("courses", 1), ("credits", 4)))
        case.rules.append((name, needs, amount, draw.sample(free, min(len(free), 3)), _mark(draw)))
    case.total = draw.choice((0, sum(case.credits.values()) * 2 // 3))
    if draw.random() < 0.3:
        case.rooms[draw.randint(0, 2)] = draw.choice((0, 3))
    if draw.random() < 0.2 and (code := draw.choice(codes)) not in case.start:
        case.pins[code] = draw.randint(0, 3)
    return case


def _mark(draw):
    return draw.choice((None, None, 70))


def _random_need(draw, earlier, later):
    def before():
        return "before", draw.choice(earlier), _mark(draw)

    kind = draw.random()
    if kind < 0.4:
        return before()
    if kind < 0.7:
        parts = list(dict.fromkeys(before() for _ in range(3)))
        return "of", draw.randint(1, len(parts)), parts
    if kind < 0.82:
        return "beside", draw.choice(earlier + later)
    return ("credits", draw.randint(2, 8)) if kind < 0.9 else ("not", draw.choice(earlier))


def fault(case, terms):
    """What is wrong with a plan, or None."""
    marks = case.start
    for number, term in enumerate(terms):
        if found := _fault_in_term(case, number, set(term), marks):
            return f"term {number}: {found}"
        marks = marks | dict.fromkeys(term, NEW_MARK)
    planned = list(chain(*terms))
    if len(planned) > len(set(planned)):
        return "a course twice"
    return _fault_at_end(case, marks, set(planned), len(terms))


def _fault_in_term(case, number, term, marks):
    if sum(case.credits[code] for code in term) > case.rooms.get(number, case.most):
        return "too many credits"
    if any((code in term) != (pin == number) for code, pin in case.pins.items()):
        return "a pin is ignored"
    for code in term:
        in_season = number % 2 in case.seasons.get(code, (0, 1))
        if not (code in case.listed if case.listed and not number else in_season):
            return f"{code} does not run"
        if code in case.needs and not _holds(case, case.needs[code], marks, term):
            return f"{code} is not open"
    timed = [case.hours[code] for code in term if code in case.hours and not number]
    return None if any(len(set(way)) == len(way) for way in product(*timed)) else "a clash"


def _holds(case, need, marks, term):
    match need:
        case ("before", code, least):
            return marks.get(code, -1) >= (least or 0)
        case ("beside", code):
            return code in marks or code in term
        case ("credits", amount):
            return sum(case.credits[code] for code in marks) >= amount
        case ("not", code):
            return code not in marks and code not in term
        case ("of", count, parts):
            return sum(_holds(case, part, marks, term) for part in parts) >= count


def _fault_at_end(case, marks, planned, length):
    if any(pin >= length for pin in case.pins.values()):
        return "a pin is ignored"
    if any(need[0] == "not" and need[1] in marks for c, need in case.needs.items() if c in planned):
        return "two courses that exclude each other"
    return None if _completes(case, frozenset(marks.items())) else "the degree is not complete"


@cache
def _completes(case, marks):
    marks = dict(marks)

    def can_fill(rules, unused):
        if not rules:
            return True
        (_, needs, amount, listed, least), *rest = rules
        usable = [code for code in listed if code in unused and marks[code] >= (least or 0)]
        for chosen in [usable] if needs == "all" else _subsets(usable):
            reached = sum(case.credits[c] if needs == "credits" else 1 for c in chosen)
            if reached >= (amount or len(listed)) and can_fill(rest, unused - set(chosen)):
                return True
        return False

    return sum(map(case.credits.get, marks)) >= case.total and can_fill(case.rules, set(marks))


def shortest(case):
    """The fewest terms and then the fewest credits, by trying everything; None if none exists."""
    reached = {frozenset()}
    for number in range(TERMS + 1):
        states = [(planned, case.start | dict.fromkeys(planned, NEW_MARK)) for planned in reached]
        if done := [p for p, marks in states if not _fault_at_end(case, marks, p, number)]:
            return number, min(sum(case.credits[code] for code in planned) for planned in done)
        reached = {
            planned | set(term)
            for planned, marks in states
            for term in _subsets([code for code in case.credits if marks.get(code, 0) < 70])
            if not _fault_in_term(case, number, set(term), marks)
        }
    return None


def _subsets(items):
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))
