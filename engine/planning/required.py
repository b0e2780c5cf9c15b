"""Which of a student's required courses and retakes the coming term holds. Pure Python."""

from collections.abc import Collection

from engine.planning.bundles import TOLERANCE
from engine.planning.documents import StudentPosition
from engine.planning.results import Problem
from engine.planning.term_plan import TermPlan


def hold_required(
    plan: TermPlan, student: StudentPosition, limit: float, named: Collection[str]
) -> tuple[Problem, ...]:
    """Holds those that the student named, then retakes, and says why any must wait. A backlog is
    spread out, but a term always has room for as much as the curriculum itself puts there."""
    plan.hold(student.signed_up)
    limit = max(limit, plan.credits(student.scheduled))
    waiting = [
        Problem("not_offered", course)
        for course in student.retakes
        if course not in student.required
    ]
    due = [course for course in student.required if course not in plan.held]
    for course in sorted(due, key=lambda c: (c not in named, c not in student.retakes)):
        needs = plan.check(course, beside=due)
        if needs.verdict == "blocked" and course not in student.retakes:
            waiting.append(Problem("prerequisites", course, needs=needs))
        elif plan.held and plan.credits([*plan.held, course]) > limit + TOLERANCE:
            waiting.append(Problem("credits", course))
        elif not plan.fits(course) and not {course, *plan.in_the_way(course)} <= {
            *student.scheduled
        }:
            waiting.append(Problem("clash", course, plan.in_the_way(course)))
        else:
            plan.hold([course])
    return tuple(waiting)
