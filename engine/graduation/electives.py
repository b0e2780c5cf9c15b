"""Elective advice that serves the degree."""

from collections.abc import Sequence
from dataclasses import replace

from engine.electives.advice import advise
from engine.electives.results import Advice, PlanRequest
from engine.graduation.coming_term import Listing
from engine.graduation.route import Route, find_route
from engine.graduation.student import Student
from engine.graduation.wishes import Wish


def advise_for_degree(
    student: Student, request: PlanRequest, wishes: Sequence[Wish] = (), listing: Listing = "best"
) -> Advice:
    """`wishes` steer the plan to graduation; whoever asks for electives is not away that term."""
    coming, position = student.prospectus.coming, student.position
    wishes = [w for w in wishes if w.kind != "fail" and (w.kind, w.term) != ("away", coming)]
    for steering in dict.fromkeys((tuple(wishes), ())):
        route = find_route(student, steering, request, listing)
        if isinstance(route, Route) and (advice := route.advice) and advice.degree:
            free = find_route(student, wishes) if request.pinned or request.credits else route
            later_by = route.regular_terms - free.regular_terms if isinstance(free, Route) else 0
            return replace(advice, degree=replace(advice.degree, later_by=max(later_by, 0)))
    return advise(student.program, replace(position, has_enough=False), request, student.risks)
