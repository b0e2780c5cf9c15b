"""Elective advice at reply time. Pure Python."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.rank.documents import ProgramElectives, StudentPosition
from engine.rank.results import (
    MOST_ELECTIVES,
    Advice,
    Assessment,
    Bundle,
    Obstacle,
    PlanRequest,
    Problem,
    ScoredElective,
)
from engine.rank.sampling import sample_bundles
from engine.rank.scoring import Scorer
from engine.rank.search import TOLERANCE, Candidate, Found, best_bundles
from engine.rank.term_plan import TermPlan

__all__ = ["ProgramElectives", "StudentPosition", "advise", "assess"]


def advise(program: ProgramElectives, student: StudentPosition, request: PlanRequest) -> Advice:
    planner = _Planner(program, student, request.required_credits)
    registered = [course for course in student.registered if course not in request.excluded]
    planner.plan.hold(registered)
    pins = [course for course in dict.fromkeys(request.pinned) if course not in planner.plan.held]
    kept = (*registered, *pins)
    budget = planner.budget(request, kept)
    advice = Advice("fit", (), (), planner.required_credits, student.core_left, credits=budget)
    if max(request.count, len(pins)) > MOST_ELECTIVES:
        return replace(advice, problem=Problem("too_many"))
    if problems := planner.try_out(pins):
        return replace(advice, problem=problems[0])
    room = budget - planner.required_credits - planner.plan.credits(kept)
    if room < -TOLERANCE and kept:
        return replace(advice, problem=Problem("credits", others=kept))

    open_courses, obstacle = planner.open_courses(request, room)
    scored = [planner.scorer.score(course) for course in open_courses]
    scored.sort(key=lambda each: (-planner.scorer.value(each), each.course_id))
    candidates = planner.candidates(scored)
    wanted = max(max(request.count, 1) - len(kept), 0)
    found = planner.choose(candidates, wanted, room, kept)
    bundles = tuple(planner.bundle((*kept, *each)) for each in found.bundles or ((),))
    problem = None
    if len(bundles[0].courses) < len(kept) + wanted:
        problem = Problem(_shortfall(candidates, wanted, room, len(scored), obstacle))
    return replace(
        advice,
        basis=planner.scorer.basis(bundles[0].courses),
        bundles=bundles if bundles[0].courses else (),
        electives=(*(planner.score_own(course) for course in kept), *scored),
        problem=problem,
        exact=found.exact,
    )


def assess(
    program: ProgramElectives, student: StudentPosition, courses: Sequence[str]
) -> Assessment:
    """Any courses of the university, beside those that the coming term already holds."""
    planner = _Planner(program, student, None)
    planner.plan.hold(student.registered)
    named = list(dict.fromkeys(courses))
    new = [course for course in named if course not in planner.plan.held]
    problems = planner.try_out(new) if len(new) <= MOST_ELECTIVES else [Problem("too_many")]
    known = tuple(course for course in named if course in program.courses)
    scored = tuple(planner.score_own(course) for course in known)
    return Assessment(planner.bundle(known), scored, tuple(problems))


def _shortfall(
    candidates: list[Candidate], wanted: int, room: float, open_count: int, obstacle: Obstacle
) -> Obstacle:
    """Why a bundle is smaller than asked for."""
    if not candidates:
        return obstacle
    if len(candidates) < wanted:
        return "credits" if obstacle == "credits" and open_count < wanted else "too_few"
    lightest = sorted(each.credits for each in candidates)[:wanted]
    return "credits" if sum(lightest) > room + TOLERANCE else "clash"


class _Planner:
    def __init__(
        self, program: ProgramElectives, student: StudentPosition, required_credits: float | None
    ) -> None:
        self.program, self.student = program, student
        self.plan = TermPlan(program, student)
        due = self.plan.credits(student.required)
        self.required_credits = due if required_credits is None else required_credits
        self.scorer = Scorer(program, student, self.required_credits)
        self.outlook = self.scorer.outlook

    def budget(self, request: PlanRequest, kept: Sequence[str]) -> float:
        """By default a full load, stretched if need be to hold the electives asked for."""
        if request.credits is not None:
            return request.credits
        held = self.plan.credits(course for course in kept if course in self.program.courses)
        more = min(max(request.count - len(kept), 0), MOST_ELECTIVES)
        needed = self.required_credits + held + more * self.program.elective_credits
        return max(self.program.full_load, needed)

    def try_out(self, courses: Sequence[str]) -> list[Problem]:
        problems = []
        for course in courses:
            problems += self.plan.problems(course)
            if course in self.program.courses and self.program.courses[course].offered:
                self.plan.hold([course])
        return problems

    def open_courses(self, request: PlanRequest, room: float) -> tuple[list[str], Obstacle]:
        """With the last condition that ruled any out: what is in the way if none is left."""
        plan, excluded = self.plan, set(request.excluded)
        others = self.program.other_departments if request.other_departments else ()
        courses = [c for c in (*self.program.electives, *others) if c not in plan.held]
        conditions: dict[Obstacle, Callable[[str], bool]] = {
            "not_offered": lambda course: plan.courses[course].offered,
            "already_taken": lambda course: not plan.has_taken(course),
            "excluded": lambda course: course not in excluded,
            "prerequisites": lambda course: not plan.missing(course),
            "clash": plan.fits,
            "credits": lambda course: plan.courses[course].credits <= room + TOLERANCE,
        }
        obstacle: Obstacle = "too_few" if self.program.electives else "no_electives"
        for name, holds in conditions.items():
            before, courses = courses, [course for course in courses if holds(course)]
            obstacle = name if len(courses) < len(before) else obstacle
        return courses, obstacle

    def score_own(self, course_id: str) -> ScoredElective:
        pinned = replace(self.scorer.score(course_id), why="pinned", because_of=None)
        return replace(pinned, why="registered") if course_id in self.student.registered else pinned

    def candidates(self, scored: list[ScoredElective]) -> list[Candidate]:
        harmless = [e for e in scored if e.verdict != "hurts" or self.outlook.published]
        return [
            Candidate(e.course_id, self.scorer.value(e), e.credits, self.plan.sections(e.course_id))
            for e in harmless or scored
        ]

    def choose(
        self, candidates: list[Candidate], count: int, room: float, kept: tuple[str, ...]
    ) -> Found:
        table = self.plan.timetable
        if self.outlook.published and count:
            drawn = sample_bundles(
                candidates,
                count,
                room,
                table,
                lambda courses: self.outlook.points((*kept, *courses)),
                seed=self.program.seed,
            )
            if drawn:
                return Found(drawn, exact=False)
        return best_bundles(candidates, count, room, table)

    def bundle(self, courses: tuple[str, ...]) -> Bundle:
        return Bundle(courses, self.plan.credits(courses), self.outlook.change(courses))
