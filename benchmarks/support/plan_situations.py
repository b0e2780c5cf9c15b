"""A reference case, as the planner takes it."""

from benchmarks.support.plan_reference import TERMS
from engine.degree.layout import Layout
from engine.degree.rules import Catalogue, Degree, Holding, Record, Rule
from engine.graduation.prospectus import FutureTerm, Prospectus
from engine.graduation.situation import Situation, Slot
from engine.planning.documents import Course, Offer
from engine.planning.timetable.reading import read_schedule
from engine.prerequisites import Requirement


def situation_of(case, terms=TERMS, **more):
    courses = {
        code: Course(
            credits,
            sections=tuple(read_schedule(f"Mon {h}:00-{h}:50") for h in case.hours.get(code, ())),
            needs=_requirement(case.needs[code]) if code in case.needs else None,
        )
        for code, credits in case.credits.items()
    }
    future = tuple(
        FutureTerm(f"T{n}", str(n % 2), offered=frozenset(() if n else case.listed))
        for n in range(terms)
    )
    seasons = {code: tuple(map(str, own)) for code, own in case.seasons.items()}
    rules = [
        Rule(name, needs, amount, tuple(listed), min_grade=least)
        for name, needs, amount, listed, least in case.rules
    ]
    if case.total:
        rules.append(Rule("Total", "credits", case.total, all_but=True, shares=("*",)))
    record = Record(
        tuple(Holding(code, case.credits[code], mark) for code, mark in case.passed.items()),
        tuple(Holding(code, case.credits[code]) for code in sorted(case.under_way)),
    )
    return Situation(
        Prospectus(future, "T0", seasons, offer=Offer(courses)),
        (Layout(Degree("P", tuple(rules)), Catalogue(case.credits)),),
        record,
        tuple(Slot(term, case.rooms.get(n, case.most)) for n, term in enumerate(future)),
        pinned=case.pins,
        **more,
    )


def _requirement(need):
    match need:
        case ("before", code, least):
            return Requirement("course", course=code, grade=str(least or ""), mark=least)
        case ("beside", code):
            return Requirement("course", course=code, concurrent=True)
        case ("credits", amount):
            return Requirement("credits", count=amount)
        case ("not", code):
            return Requirement("not", (_requirement(("beside", code)),))
        case ("of", count, parts):
            return Requirement("some", tuple(map(_requirement, parts)), count)
    return need
