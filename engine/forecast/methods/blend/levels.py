"""What an average student gets in each offering of a course, past or to come.

A course's offerings are a short time series: a steady level, a drift, a seasonal part and each
term's own shock. A course with little or no past starts from the courses that resemble it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from engine.arrays import Ints, indicators, totals
from engine.forecast.methods.blend.arrays import (
    Floats,
    Numbers,
    batches,
    kernel_weights,
    means,
    pairs_within,
)
from engine.forecast.methods.blend.ledger import Moment

DRIFT_KEPT = 0.8  # from one term to the next
# The variances of steady level, drift, season and shock, against that of a mark's noise.
USUAL_PARTS = (0.12, 0.04, 0.01, 0.03)
LEAST_PARTS = (0.01, 0.002, 0.0, 0.002)
LEAST_NOISE = 1e-4
DEPTH = 40


@dataclass(frozen=True)
class Levels:
    """`level`, `steady` and `doubt` are per offering, then per course for a next offering."""

    mean: float
    level: Floats
    steady: Floats  # the level without drift, season and shock
    doubt: Floats  # the variance of `level`
    ability: Floats  # per student
    course_effect: Floats  # per course, over all its offerings alike
    noise: Floats  # per known mark: what neither student nor offering explains


def fit_levels(moment: Moment) -> Levels:
    ledger, mean = moment.ledger, float(moment.grade.mean())
    ability, course_effect, noise, variance = _effects(moment, mean)
    marks = totals(moment.offering, None, ledger.offerings)
    observed = means(moment.offering, moment.grade - mean - ability[moment.student], len(marks))
    past = np.flatnonzero(marks)
    telling = past[moment.has_crowd[ledger.offering_course[past]]]
    expected = _from_attributes(moment, telling, observed[telling], marks[telling])
    surprise = (observed - expected[: len(marks)]) / np.sqrt(variance)
    shift, steady, doubt = _Series(moment, past, surprise, marks).smooth()
    return Levels(
        mean,
        mean + expected + shift * np.sqrt(variance),
        mean + expected + steady * np.sqrt(variance),
        doubt * variance,
        ability,
        course_effect * moment.has_crowd,
        noise,
    )


def _effects(moment: Moment, mean: float) -> tuple[Floats, Floats, Floats, float]:
    """Shrunken student, course and offering effects, by alternating means."""
    ledger, centred = moment.ledger, moment.grade - mean
    student, course, offering = moment.student, moment.course, moment.offering
    student_weight, course_weight = moment.student_marks + 1.5, moment.course_marks + 3
    offering_marks = totals(offering, None, ledger.offerings)
    ability: Floats = np.zeros(ledger.students)
    shock: Floats = np.zeros(ledger.offerings)
    for _ in range(15):
        left = totals(offering, centred - ability[student], ledger.offerings)
        unshocked = totals(ledger.offering_course, left - offering_marks * shock, ledger.courses)
        effect = unshocked / course_weight
        shock = (left - offering_marks * effect[ledger.offering_course]) / (offering_marks + 15)
        rest = centred - effect[course] - shock[offering]
        ability = totals(student, rest, ledger.students) / student_weight
    noise = rest - ability[student]
    fitted = (moment.student_marks / student_weight).sum()
    fitted += (moment.course_marks / course_weight).sum()
    return ability, effect, noise, (noise**2).sum() / max(len(noise) - fitted, 1) + LEAST_NOISE


def _latest_offerings(moment: Moment) -> Ints:
    """Per course, the offering that its next one is taken to resemble; -1 for none."""
    ledger = moment.ledger
    latest = np.full(ledger.courses, -1)
    for rows in (moment.wanted, moment.known):
        newest = np.full(ledger.courses, -1)
        np.maximum.at(newest, ledger.course[rows], ledger.offering[rows])
        latest = np.where(newest >= 0, newest, latest)
    return latest


def _from_attributes(moment: Moment, past: Ints, observed: Floats, marks: Floats) -> Floats:
    """Ridge regression on department, tier, title words, season, credits, size and stage."""
    ledger = moment.ledger
    if not len(past):
        return np.zeros(ledger.offerings + ledger.courses)
    credits = means(ledger.offering, ledger.credits, ledger.offerings)
    stage = means(ledger.offering, ledger.study_term, ledger.offerings)
    amounts = np.log1p(np.column_stack([ledger.offering_size - 1, credits, stage]))
    whole_credits = np.unique(credits.round(), return_inverse=True)[1]
    centred = sparse.csr_array(amounts - amounts[past].mean(axis=0))
    seasons, constant = indicators(ledger.offering_season), np.full((ledger.courses, 1), 3.0)
    of_offering = sparse.hstack([seasons, indicators(whole_credits), centred], format="csr")
    codes = indicators(ledger.department), indicators(ledger.tier)
    of_course = sparse.hstack([*codes, moment.titles, sparse.csr_array(constant)], format="csr")
    course = ledger.offering_course[past]
    design = sparse.hstack([of_offering[past], of_course[course]], format="csr")
    # However many marks they have, one offering, and one course, can only say so much.
    weight = 1 / (1 / marks + 0.05)
    weight = np.sqrt(weight / (1 + 0.25 * totals(course, weight, ledger.courses)[course]))
    weighted = sparse.diags_array(weight) @ design
    solution = lsqr(weighted, observed * weight, damp=np.sqrt(10), atol=1e-12, btol=1e-12)[0]
    by_offering = of_offering @ solution[: of_offering.shape[1]]
    by_course = of_course @ solution[of_offering.shape[1] :]
    next_time = np.append(by_offering, by_offering[past].mean())[_latest_offerings(moment)]
    return np.concatenate([by_offering + by_course[ledger.offering_course], next_time + by_course])


class _Series:
    """A Gaussian process over each course's offerings, in units of a mark's noise."""

    def __init__(self, moment: Moment, past: Ints, surprise: Floats, marks: Floats) -> None:
        ledger = moment.ledger
        self.past, self.surprise, self.marks = past, surprise, marks
        self.course = np.append(ledger.offering_course, np.arange(ledger.courses))
        self.as_new = ~moment.has_crowd[self.course]
        self.as_new[past] = False
        self.step = np.append(ledger.offering_step, np.full(ledger.courses, moment.step))
        usual_season = np.append(ledger.offering_season, -1)[_latest_offerings(moment)]
        self.season = np.append(ledger.offering_season, usual_season)

    def smooth(self) -> tuple[Floats, Floats, Floats]:
        """The estimate, its steady part and its variance."""
        parts = self._parts()
        shift, steady = np.zeros((2, len(self.course)))
        doubt = np.full(len(self.course), parts.sum())
        by_course = np.argsort(self.course, kind="stable")
        for known, wanted in batches(self.course[self.past], self.course[by_course], DEPTH):
            known, wanted = self.past[known], by_course[wanted]
            among = self._covariance(parts, known, known)
            among += np.eye(known.shape[1]) / self.marks[known][:, None]
            inverse, towards = np.linalg.inv(among), self._covariance(parts, known, wanted)
            pull = inverse @ self.surprise[known][:, :, None]
            shift[wanted] = (pull * towards).sum(axis=1)
            steady[wanted] = parts[0] * pull.sum(axis=1)
            doubt[wanted] -= (inverse @ towards * towards).sum(axis=1)
        shift[self.as_new], steady[self.as_new], doubt[self.as_new] = 0, 0, parts.sum()
        return shift, steady, doubt

    def _kernels(self, one: Ints, other: Ints) -> list[Numbers]:
        apart = np.abs(self.step[one] - self.step[other])
        same_season = self.season[one] == self.season[other]
        return [np.ones(apart.shape), DRIFT_KEPT**apart, same_season, apart == 0]

    def _covariance(self, parts: Floats, one: Ints, other: Ints) -> Floats:
        kernels = self._kernels(one[:, :, None], other[:, None, :])
        return np.asarray(sum(part * each for part, each in zip(parts, kernels, strict=True)))

    def _parts(self) -> Floats:
        one, other = (
            np.append(self.past[side], self.past)
            for side in pairs_within(self.course[self.past], 50_000)
        )
        itself, noise = one == other, 1 / self.marks[one]
        products = self.surprise[one] * self.surprise[other] - itself * noise
        trust = ((0.3 + noise) * (0.3 + 1 / self.marks[other]) * (1 + itself)) ** -0.5
        fitted = kernel_weights(self._kernels(one, other), products, trust, USUAL_PARTS, 60)
        return fitted + LEAST_PARTS
