"""Everything published that bears on one student's way to the degree."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

from engine.degree.layout import Layout
from engine.degree.rules import Degree, Record
from engine.electives.documents import ProgramElectives
from engine.electives.scoring import Scorer
from engine.graduation.perils import Prospects
from engine.graduation.prospectus import Pace, Prospectus
from engine.graduation.situation import Situation
from engine.graduation.wishes import Wish, latest, slots_of
from engine.planning.documents import StudentPosition
from engine.planning.risks import Risks

LISTED = 0.2  # the liking for a course of the programme that is no elective
DOUBTFUL = 0.1  # and for an elective that hurts, or that the student may well fail


@dataclass(frozen=True)
class Student:
    prospectus: Prospectus
    layouts: tuple[Layout, ...]  # the major first
    record: Record
    program: ProgramElectives
    position: StudentPosition
    registered: Mapping[str, str] = field(default_factory=dict)  # the term of each course
    most_credits: float | None = None  # the university's limit
    risks: Risks = field(default_factory=Risks)
    prospects: Prospects | None = None  # None without forecasts

    @property
    def degree(self) -> Degree:
        return self.layouts[0].degree

    @cached_property
    def passed(self) -> Set[str]:
        return {each.course for each in self.record.results if each.earned}

    @cached_property
    def under_way(self) -> Set[str]:
        return {each.course for each in self.record.under_way}

    def may_take(self, course: str) -> bool:
        """It is not yet held, or may be repeated, or is required with a better grade."""
        if (entry := self.prospectus.courses.get(course)) is None:
            return False
        grades = [
            each.grade for each in self.record.results if each.course == course and each.earned
        ]
        is_short = any(
            course in layout.required and not any(layout.fills_required(course, g) for g in grades)
            for layout in self.layouts
        )
        return entry.repeatable or (course not in self.under_way and (is_short or not grades))

    def ruled_position(self) -> StudentPosition:
        """Required is what the degree's rules require, however many students take a course."""
        position, passed = self.position, self.passed
        required = {course for layout in self.layouts for course in layout.required}

        def kept(courses: Sequence[str]) -> tuple[str, ...]:
            return tuple(course for course in courses if course in required)

        chosen = (course for course in position.signed_up if course not in required)
        unseen = sorted(required - passed - self.under_way - {*position.required})
        return replace(
            position,
            required=kept(position.required),
            signed_up=kept(position.signed_up),
            scheduled=kept(position.scheduled),
            retakes=kept(position.retakes),
            owed=tuple(dict.fromkeys((*kept(position.owed), *unseen))),
            registered=(*position.registered, *chosen),
        )

    @property
    def pace(self) -> Pace:
        return self.prospectus.paces.get(self.degree.program, Pace())

    @property
    def inferred(self) -> bool:
        return self.degree.inferred

    @cached_property
    def limit(self) -> float:
        """Credits in a term. A limit that is only inferred never bars a required course."""
        loads = (pace.full_load for pace in self.prospectus.paces.values())
        usual = self.pace.full_load or max(loads, default=0) or inf
        required = (course for layout in self.layouts for course in layout.required)
        sizes = (self.prospectus.courses[course].credits for course in required)
        return self.most_credits or max([usual, *sizes])

    @cached_property
    def liking(self) -> dict[str, float]:
        """Electives rank as they do in a term's advice."""
        found = dict.fromkeys(self.pace.usual_term, LISTED)
        scorer = Scorer(self.program, self.position, self.position.peers_required)
        scored = [*map(scorer.score, self.program.electives)]
        scored.sort(key=lambda each: (scorer.value(each), each.course_id))
        for place, each in enumerate(scored, 1):
            is_doubtful = each.verdict == "hurts" or self.risks.is_worrying(each.course_id)
            found[each.course_id] = (
                DOUBTFUL if is_doubtful else LISTED + (1 - LISTED) * place / len(scored)
            )
        return found

    def in_force(self, wishes: Sequence[Wish]) -> tuple[Wish, ...]:
        """A wish lapses when its term begins, or its course is passed."""
        terms = {"", *(term.label for term in self.prospectus.terms)}
        return tuple(
            wish
            for wish in latest(wishes)
            if wish.term in terms
            and (
                not wish.course
                or self.may_take(wish.course)
                or (wish.kind == "fail" and wish.course in self.under_way)
            )
        )

    def situation(self, wishes: Sequence[Wish] = ()) -> Situation:
        """Fails are left to the caller."""
        slots = slots_of(self.prospectus, self.limit, wishes, [*self.registered.values()])
        index = {slot.term.label: place for place, slot in enumerate(slots)}
        away = {wish.term for wish in wishes if wish.kind == "away"}
        pinned = {w.course: index[w.term] for w in wishes if w.kind == "pin" and w.term in index}
        registered = {
            course: index[term]
            for course, term in self.registered.items()
            if term in index and term not in away and pinned.get(course, index[term]) == index[term]
        }
        under_way = (each for each in self.record.under_way if each.course not in self.registered)
        stage = self.position.stage
        return Situation(
            self.prospectus,
            self.layouts,
            replace(self.record, under_way=tuple(under_way)),
            slots,
            registered,
            pinned,
            self.liking,
            {course: usual - stage for course, usual in self.pace.usual_term.items()},
            lambda course: self.risks.of(course) or 0.0,
        )

    def terms_left(self) -> int | None:
        """Regular terms, from the coming one, until the degree usually ends; None if unknown."""
        return self.pace.terms - self.position.stage if self.pace.terms else None
