"""One programme's students, term by term.

A mark is the course's level + general ability + subject aptitude + that term's form + the effects
of earlier electives (core courses only) + the course's own part, of which some carries into the
course that builds on it.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bot.demo.curriculum import SLOTS, Course, Program
from bot.demo.design import PASS_MARK, STUDY_TERMS, Design
from engine.arrays import Flags, Floats

ABILITY_SPREAD = 7.0
ABILITY_DRIFT = 0.6
FORM_SPREAD = 1.5
OWN_SPREAD = 7.0
RETAKE_GAIN = 7.0
RETAKE_SHARE = 0.9
ELECTIVES_IN_TERM = (0, 0, 1, 2, 1, 2, 1, 1)


class Simulation:
    """Arrays have a row per student and, where they have columns, one per course."""

    def __init__(
        self, program: Program, design: Design, levels: dict[str, float], rng: np.random.Generator
    ) -> None:
        self.courses, self.design, self.levels, self.rng = program.courses, design, levels, rng
        self.column = {course.course_id: j for j, course in enumerate(self.courses)}
        self.size = size = design.students
        shape = size, len(self.courses)
        self.cohort = np.arange(size) * design.cohorts // size
        self.entry_ability = self._noise(ABILITY_SPREAD)
        self.ability = self.entry_ability.copy()
        subjects = sorted({course.subject for course in self.courses})
        self.aptitude = {subject: self._noise(design.aptitude) for subject in subjects}
        self.appeal = rng.normal(0, 0.25, len(self.courses))
        self.own = np.zeros(shape)
        self.gain = np.zeros(size)
        self.last_term = np.zeros(size)  # the mean of last term's core marks, against their levels
        self.tried = np.zeros(shape, dtype=bool)
        self.passed = np.zeros(shape, dtype=bool)
        self.left = np.zeros(size, dtype=bool)
        self.sittings: list[pd.DataFrame] = []
        self.activity: list[pd.DataFrame] = []
        for term in range(STUDY_TERMS):
            self._study(term)

    def _study(self, term: int) -> None:
        order = 2 * self.cohort + term
        present = ~self.left & (order <= self.design.now)
        form = self._noise(FORM_SPREAD)
        taking = (self._required(term) | self._electives(term)) & present[:, None]
        marks = np.full(taking.shape, np.nan)
        for j in np.flatnonzero(taking.any(axis=0)):
            marks[:, j] = self._sit(self.courses[j], taking[:, j], order, form)
        self._record_activity(present, order, form)

        passed = marks >= PASS_MARK
        self.tried |= taking
        self.passed |= passed
        self.gain += np.isfinite(marks) @ np.array([course.effect for course in self.courses])
        core = np.array([course.category == "core" for course in self.courses])
        above = (marks - [self.levels[course.course_id] for course in self.courses])[:, core]
        self.last_term = np.nansum(above, axis=1) / np.isfinite(above).sum(axis=1).clip(1)
        self.ability += self._noise(ABILITY_DRIFT)
        fails = (taking & ~passed).sum(axis=1)
        leaving = self.rng.random(self.size) < 0.004 + 0.015 * fails**2
        self.left |= leaving & (order < self.design.now) & (term < STUDY_TERMS - 1)

    def _required(self, term: int) -> Flags:
        """This term's required courses, and retakes of those that run again."""
        taking = np.zeros_like(self.tried)
        for j, course in enumerate(self.courses):
            if course.category == "elective" or term % 2 not in course.seasons:
                continue
            if course.term == term:
                taking[:, j] = True
            elif course.term < term:
                taking[:, j] = ~self.passed[:, j] & (self.rng.random(self.size) < RETAKE_SHARE)
        return taking

    def _electives(self, term: int) -> Flags:
        busy = np.zeros(len(SLOTS), dtype=bool)
        busy[[c.slot for c in self.courses if c.category != "elective" and c.term == term]] = True
        liking = np.full(self.tried.shape, -np.inf)
        for j, course in enumerate(self.courses):
            runs = term >= course.term and term % 2 in course.seasons
            if course.category == "elective" and runs and not busy[course.slot]:
                taste = self._pull(course) + self.appeal[j] + self.rng.gumbel(size=self.size)
                liking[:, j] = np.where(self._qualified(course) & ~self.tried[:, j], taste, -np.inf)
        taking = np.zeros_like(self.tried)
        slots = np.array([course.slot for course in self.courses])
        students = np.arange(self.size)
        for _ in range(ELECTIVES_IN_TERM[term]):
            best = liking.argmax(axis=1)
            taking[students, best] |= np.isfinite(liking[students, best])
            liking[slots == slots[best][:, None]] = -np.inf
        return taking

    def _pull(self, course: Course) -> Floats | float:
        pulls: dict[str, Floats | float] = {
            "able": 1.2 * self.ability / ABILITY_SPREAD - 0.4,
            "after_good_term": self.last_term / ABILITY_SPREAD - 0.4,
            "after_bad_term": -self.last_term / ABILITY_SPREAD - 0.4,
            "lenient": 0.6 - 0.3 * self.ability / ABILITY_SPREAD,
            "popular": 1.0,
        }
        return self.design.selection * pulls.get(course.kind, 0.0)

    def _qualified(self, course: Course) -> Flags:
        if not course.prerequisites:
            return np.ones(self.size, dtype=bool)
        options = [self.column[code] for code in course.prerequisites.split(" or ")]
        return np.asarray(self.passed[:, options].any(axis=1))

    def _sit(self, course: Course, taking: Flags, order: NDArray[np.int64], form: Floats) -> Floats:
        """The marks, NaN for those who did not sit the course or withdrew."""
        j = self.column[course.course_id]
        again = self.tried[:, j]
        source = self.own[:, self.column[course.builds_on]] if course.builds_on else 0.0
        weight = np.where(again, 0.5, self.design.link if course.builds_on else 0.0)
        carried = weight * np.where(again, self.own[:, j], source)
        fresh = np.sqrt(1 - weight**2) * self._noise(OWN_SPREAD)
        self.own[:, j] = np.where(taking & ~again, carried + fresh, self.own[:, j])

        sitting = self.rng.normal(0, 0.8, self.design.now + STUDY_TERMS)[order]
        expected = self.levels[course.course_id] + self.ability + self.aptitude[course.subject]
        expected += carried + RETAKE_GAIN * again + self.gain * (course.category == "core")
        marks = np.round(expected + form + sitting + fresh).clip(0, 100)
        marks[self.rng.random(self.size) < np.where(expected < PASS_MARK, 0.06, 0.008)] = np.nan
        rows = np.flatnonzero(taking)
        columns = {"order": order[rows], "mark": marks[rows], "expected": expected[rows]}
        self.sittings.append(pd.DataFrame({"student": rows, "course": j, **columns}))
        return np.where(taking, marks, np.nan)

    def _record_activity(self, present: Flags, order: NDArray[np.int64], form: Floats) -> None:
        columns = {
            "student": np.arange(self.size),
            "order": order,
            "library_visits": self.rng.poisson(np.exp(2.3 + 0.03 * self.ability + 0.15 * form)),
            "coursework_mark": np.round(76 + self.ability + form + self._noise(6)).clip(0, 100),
        }
        self.activity.append(pd.DataFrame(columns)[present].astype(int))

    def _noise(self, spread: float) -> Floats:
        return self.rng.normal(0, spread, self.size)
