"""How well an elective suits one student. No term here depends on how it is graded."""

import math
from collections import defaultdict
from typing import Literal, NamedTuple

from engine.rank.documents import Elective, ProgramElectives, StudentPosition

OLDER_WEIGHT = 0.25  # of a course from before the student's latest year
RAREST = 0.002  # the timing of a course that nobody in the programme has taken
HALF_FIT = 0.5  # the odds at which fit is one half
NOTABLE = math.log(1.2)

Reason = Literal["ready", "follows", "usual"]


class Fit(NamedTuple):
    score: float  # 0 to 1
    why: Reason
    because_of: str | None


class Fitting:
    """The odds of a good fit are the product of timing, what follows on, and readiness."""

    def __init__(self, program: ProgramElectives, student: StudentPosition) -> None:
        self.stage = student.stage
        self.lifts: dict[str, list[tuple[float, str]]] = defaultdict(list)
        self.readiness: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
        strengths = dict(zip(student.passed, student.strengths, strict=False))
        recent, self.evidence = set(student.recent), 0.0
        for course in (*student.passed, *student.current):
            weight = 1.0 if course in recent else OLDER_WEIGHT
            self.evidence += weight
            strength = strengths.get(course)
            for lead in program.leads.get(course, ()):
                if lead.lift > 1:
                    self.lifts[lead.elective].append((weight * (lead.lift - 1), course))
                if lead.relation and strength:
                    ready = (lead.relation * strength, lead.relation, course)
                    self.readiness[lead.elective].append(ready)

    def of(self, course_id: str, elective: Elective) -> Fit:
        timing = (
            elective.timing[min(self.stage, len(elective.timing) - 1)] if elective.timing else 0
        )
        follows = ready = 0.0
        if lifts := self.lifts.get(course_id):
            follows = math.log1p(sum(lift for lift, _ in lifts) / math.sqrt(self.evidence))
        if related := self.readiness.get(course_id):
            ready = sum(each[0] for each in related) / max(1, sum(each[1] for each in related))
        odds = max(timing, RAREST) * math.exp(follows + ready)
        score = odds / (odds + HALF_FIT)
        if related and ready >= max(follows, NOTABLE):
            return Fit(score, "ready", max(related)[2])
        if lifts and follows >= NOTABLE:
            return Fit(score, "follows", max(lifts)[1])
        return Fit(score, "usual", None)
