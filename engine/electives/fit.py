"""How well an elective suits one student. No term here rewards lenient grading."""

import math
from collections import defaultdict
from typing import Literal, NamedTuple

from engine.electives.documents import Elective, ProgramElectives
from engine.planning.documents import StudentPosition

OLDEST = 0.05  # the weight of a course from before the student joined the programme
RAREST = 0.002  # the timing of a course that nobody in the programme has taken
NOTABLE = math.log(1.2)

Reason = Literal["ready", "follows", "usual", "common", "open"]


class Fit(NamedTuple):
    score: float  # 0 to 1
    why: Reason
    because_of: str | None


class Fitting:
    """The odds of a good fit are the product of timing, the ties to the student's courses, and
    readiness. An elective with the odds of the student's typical choice scores two thirds."""

    def __init__(self, program: ProgramElectives, student: StudentPosition) -> None:
        self.program, self.stage = program, student.stage
        weights = {c: student.recency.get(c, OLDEST) for c in (*student.passed, *student.current)}
        length = math.hypot(*weights.values()) or 1.0
        self.weights = {course: weight / length for course, weight in weights.items()}
        self.lifts: dict[str, list[tuple[float, str]]] = defaultdict(list)
        self.readiness: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
        self._follow_leads(dict(zip(student.passed, student.strengths, strict=False)))
        self.ties = self._ties()
        self.odds = {
            course: self._odds(course, elective)
            for course, elective in program.electives.items()
            if program.courses[course].offered and course not in weights
        }
        odds = self.odds.values() or [1.0]
        self.typical = sum(each**2 for each in odds) / sum(odds)

    def of(self, course_id: str, elective: Elective) -> Fit:
        odds = self.odds.get(course_id) or self._odds(course_id, elective)
        score = odds / (odds + self.typical / 2)
        follows = self._follows(course_id)
        if self._ready(course_id) >= max(follows, NOTABLE):
            return Fit(score, "ready", max(self.readiness[course_id])[2])
        if follows >= NOTABLE:
            return Fit(score, "follows", max(self.lifts[course_id])[1])
        if self.stage in elective.usual_stages:
            return Fit(score, "usual", None)
        return Fit(score, "common" if elective.usual_stages else "open", None)

    def _odds(self, course_id: str, elective: Elective) -> float:
        timing = elective.timing[: self.stage + 1][-1] if elective.timing else 0
        follows = self._follows(course_id)
        own = self.program.lift_weight * follows + self.ties.get(course_id, 0)
        # A large following counts only as far as the student's own courses lead there.
        crowd = min(elective.uncrowded * math.exp(follows), 1)
        return max(timing, RAREST) * crowd * math.exp(own + self._ready(course_id))

    def _follows(self, course_id: str) -> float:
        lifts = self.lifts.get(course_id)
        return math.log1p(sum(lift for lift, _ in lifts)) if lifts else 0.0

    def _ready(self, course_id: str) -> float:
        if not (related := self.readiness.get(course_id)):
            return 0.0
        return sum(each[0] for each in related) / max(1, sum(each[1] for each in related))

    def _follow_leads(self, strengths: dict[str, float]) -> None:
        for course, weight in self.weights.items():
            strength = strengths.get(course)
            for lead in self.program.leads.get(course, ()):
                if lead.lift > 1:
                    self.lifts[lead.elective].append((weight * (lead.lift - 1), course))
                if lead.relation and strength:
                    ready = (lead.relation * strength, lead.relation, course)
                    self.readiness[lead.elective].append(ready)

    def _ties(self) -> dict[str, float]:
        found: dict[str, float] = defaultdict(float)
        for tie in self.program.ties:
            sums: dict[str, float] = defaultdict(float)
            for course, weight in self.weights.items():
                share = weight if tie.fading else 1.0
                for elective, strength in tie.strengths.get(course, {}).items():
                    sums[elective] += share * strength
            for elective, total in sums.items():
                found[elective] += tie.weight * (math.log1p(total) if tie.fading else total)
        return found
