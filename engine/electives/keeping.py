"""Which of the courses that a student wants to keep the coming term can hold."""

from dataclasses import replace

from engine.electives.advice import assess
from engine.electives.documents import ProgramElectives
from engine.electives.results import PlanRequest
from engine.planning.documents import StudentPosition
from engine.planning.results import Problem


def unkept(
    program: ProgramElectives, student: StudentPosition, request: PlanRequest
) -> dict[str, Problem]:
    """Of two that cannot both be taken, the one that was kept first stays."""

    def problems(course: str, pinned: tuple[str, ...]) -> list[Problem]:
        found = assess(program, student, replace(request, pinned=pinned))
        about = (course,) if course in found.term.required else (course, None)
        return [each for each in found.problems if each.course_id in about]

    kept: tuple[str, ...] = ()
    left_out = {}
    for place, course in enumerate(request.pinned):
        found = problems(course, (*kept, course))
        # It may only need a course beside it that was kept later.
        if any(each.needs for each in found) and not any(
            each.needs for each in problems(course, (*kept, *request.pinned[place:]))
        ):
            found = [each for each in found if not each.needs]
        if found:
            left_out[course] = replace(found[0], course_id=course)
        else:
            kept += (course,)
    return left_out
