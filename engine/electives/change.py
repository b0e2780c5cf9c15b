"""The PR change that one student can expect from a set of electives."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

from engine.electives.documents import Elective, ProgramElectives
from engine.electives.results import RankChange
from engine.electives.thesis.rank_model import RankModel, Year, volatility
from engine.planning.documents import StudentPosition, change_at

NORMAL = NormalDist()
RANGE_ERRORS = NORMAL.inv_cdf(0.9)
UNKNOWN = Elective()


class RankOutlook:
    def __init__(
        self, program: ProgramElectives, student: StudentPosition, required_credits: float
    ) -> None:
        self.program, self.student, self.required_credits = program, student, required_credits
        self.model = program.rank_model if student.core_left else None
        self.rank = 50.0 if student.percentile is None else student.percentile
        self.known = self.model is not None and student.percentile is not None
        self.published = program.published and self.known
        self.background = {*student.passed, *student.current}

    def elective(self, course_id: str) -> Elective:
        """With no evidence, unless this student is like those in whom the evidence was seen."""
        found = self.program.electives.get(course_id) or self.program.outside.get(
            course_id, UNKNOWN
        )
        if found.takers is None or found.takers.resemble(self.student.stage, self.background):
            return found
        return replace(found, verdict="no_evidence", effect=0.0, error=0.0, lean=0.0)

    def gain(self, course_id: str) -> float | None:
        """PR points from this elective alone; a student with no rank yet is taken as average."""
        if self.published:
            return self.points([course_id]) - self.points([])
        effect = self.elective(course_id).effect
        return self._moved(effect) if effect and self.student.leverage else None

    def points(self, courses: Sequence[str]) -> float:
        assert self.model is not None
        if self.published:
            return self.model.predict(self._as_published(self.model, courses))
        # Rank is relative, and the others take electives too.
        chosen = [c for c in courses if c not in self.student.required]
        effects = sum(self.elective(course).effect for course in chosen)
        ahead = effects - len(chosen) * self.program.usual_effect
        return self.model.predict(self._against_peers(self.model)) + self._moved(ahead)

    def change(self, courses: Sequence[str]) -> RankChange | None:
        if self.model is None or not self.known:
            return None
        points = self._possible(self.points(courses))
        spread = volatility(self.rank, self.student.unsettled)
        errors = [] if self.published else [self.elective(c).error for c in courses]
        doubt = self._moved(RANGE_ERRORS * math.hypot(*errors))
        low = points - math.hypot(self.model.below * spread, doubt)
        high = points + math.hypot(self.model.above * spread, doubt)
        return RankChange(points, self._possible(low), self._possible(high))

    def _possible(self, points: float) -> float:
        return min(max(points, -self.rank), 100 - self.rank)

    def _moved(self, effect: float) -> float:
        """From grade points on each later core course to PR points, in a bell-shaped class."""
        if not effect or not self.program.core_spread:
            return 0.0
        share = min(max(self.rank / 100, 0.001), 0.999)
        shift = effect * self.student.leverage / self.program.core_spread
        return 100 * (NORMAL.cdf(NORMAL.inv_cdf(share) + shift) - share)

    def _against_peers(self, model: RankModel) -> Year:
        """Rank is relative, so only credits beyond those of the student's peers count, and once."""
        student, (required, other, elective) = self.student, model.usual_credits
        required += self.required_credits - student.peers_required
        elective += student.elective_credits - student.peers_elective
        required = min(required, model.most_credits[0])
        expected = change_at(student.rank_path, student.unsettled)
        return Year(self.rank, required, other, elective, *model.usual_features, expected)

    def _as_published(self, model: RankModel, courses: Sequence[str]) -> Year:
        """The models are yearly: the electives are taken as kept up, but a backlog comes once."""
        terms = model.terms_a_year
        required = self.required_credits + (terms - 1) * self.student.peers_required
        other = terms * sum(self.program.courses[course].credits for course in courses)
        features = [self.elective(course).features for course in courses]
        return Year(
            self.rank,
            min(required, model.most_credits[0]),
            min(other, model.most_credits[1]),
            self.student.elective_credits,
            *(terms * sum(each) for each in zip(*features, strict=True)),
        )
