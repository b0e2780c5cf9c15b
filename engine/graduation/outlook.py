"""A plan beside the usual time to the degree, and the chance of keeping to it."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.electives.results import PlanRequest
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
    meets_aim: bool | None = None  # None unless a last term was aimed at, which is then the target


def look_ahead(
    student: Student, wishes: Sequence[Wish] = (), draft: PlanRequest | None = None, by: str = ""
) -> Outlook | NoPlan:
    """`draft` is what the student asks of the coming term, and `by` a last term to aim at."""
    if isinstance(route := find_route(student, wishes, draft), NoPlan):
        return route
    unsteered, left = find_route(student) if wishes or draft else None, student.terms_left()
    horizon, chance = max(route.horizon(left or 0), len(route.slots)), None
    if by:
        order = [term.label for term in student.prospectus.terms]
        in_time = order[: order.index(by) + 1]
        horizon = sum(slot.term.label in in_time for slot in route.situation.slots)
    if student.prospects and horizon >= len(route.slots) and not route.failing:
        chance = forecast_chance(route.situation, route.plan, horizon, student.prospects)
    return Outlook(
        route,
        unsteered if isinstance(unsteered, Route) else None,
        None if left is None else route.regular_terms - left,
        route.situation.slots[horizon - 1].term.label if horizon else None,
        chance,
        horizon >= len(route.slots) if by else None,
    )
