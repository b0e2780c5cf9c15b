"""A plan beside the usual time to the degree, and the chance of keeping to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.graduation.chance import Chance, forecast_chance
from engine.graduation.route import Route, find_route
from engine.graduation.situation import NoPlan
from engine.graduation.student import Student
from engine.graduation.wishes import Wish


@dataclass(frozen=True)
class Outlook:
    route: Route
    unsteered: Route | None  # without the wishes; None if there are none
    late_by: int | None  # regular terms; negative if early, None if the usual time is unknown
    target: str | None  # the usual last term or, if that is too soon, the plan's
    chance: Chance | None  # of finishing by then


def look_ahead(student: Student, wishes: Sequence[Wish] = ()) -> Outlook | NoPlan:
    if isinstance(route := find_route(student, wishes), NoPlan):
        return route
    unsteered, left = find_route(student) if wishes else None, student.terms_left()
    horizon, chance = max(route.horizon(left or 0), len(route.slots)), None
    if student.prospects and not route.failing:
        chance = forecast_chance(route.situation, route.plan, horizon, student.prospects)
    return Outlook(
        route,
        unsteered if isinstance(unsteered, Route) else None,
        None if left is None else route.regular_terms - left,
        route.situation.slots[horizon - 1].term.label if horizon else None,
        chance,
    )
