"""Learns from past gradebooks how much this university's work says at each stage of a course."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from engine.arrays import Floats
from engine.coursework.replay import PastClass, Replayed, replay
from engine.coursework.update import RANGE_SPREADS, Lesson
from engine.forecast.calibration import TAIL
from engine.scale import Scale

STAGES = (0.1, 0.25, 0.5, 0.75)
FEWEST_STUDENTS = 30
DEFAULTS_WORTH = 30  # students
WORK_DOUBT = 10  # the penalty on moving a weight of the work from its default


def learn(classes: Sequence[PastClass], scale: Scale) -> tuple[Lesson, ...]:
    """A lesson's stage is where those classes really stood."""
    lessons: list[Lesson] = []
    for stage in STAGES:
        past = replay(classes, stage, scale)
        if past is not None and len(past.sittings) >= FEWEST_STUDENTS:
            lesson = _lesson(past, scale)
            if lesson.stage > (lessons[-1].stage if lessons else 0) + 0.01:
                lessons.append(lesson)
    return tuple(lessons)


def _lesson(past: Replayed, scale: Scale) -> Lesson:
    evidence, usual = past.evidence, Lesson(float(past.evidence.marked.mean()))
    grade, failed = past.sittings.grade.to_numpy(float), past.sittings.failed.to_numpy(float)
    spread = float((evidence.below + evidence.above).mean()) / (2 * RANGE_SPREADS)
    surprise = (grade - past.prior.grade) / spread
    # A class rises and falls as one, so few classes say little about the level of the next.
    classes = len(past.sittings.drop_duplicates(["term", "course_id"]))
    level_doubt = 3 * len(grade) / classes

    def squared(fitted: Floats) -> tuple[float, Floats]:
        return float(((fitted - surprise) ** 2).sum() / 2), fitted - surprise

    def logistic(odds: Floats) -> tuple[float, Floats]:
        return float((np.logaddexp(0, odds) - failed * odds).sum()), expit(odds) - failed

    doubts = np.array([level_doubt, 15, 3, *[WORK_DOUBT] * 4])
    inputs = np.column_stack(evidence.for_grade) / spread
    lesson = usual._replace(grade=_fit(inputs, squared, usual.grade, doubts))
    doubts = np.array([level_doubt / 10, 10, 10, 1, *[WORK_DOUBT] * 4])
    odds = _fit(np.column_stack(evidence.for_odds), logistic, usual.odds, doubts)

    errors = grade - (past.prior.grade + np.column_stack(evidence.for_grade) @ lesson.grade)
    # A stand-in's range is not the kind that will be stretched, so it counts only for want of any.
    real = past.sittings.stand_in.isna().to_numpy()
    used = real if real.sum() >= FEWEST_STUDENTS else np.ones_like(real)
    trust = float(used.sum() / (used.sum() + DEFAULTS_WORTH)) * (1 if used is real else 0.5)
    # These errors are of the very classes that were fitted, and the next class's will be larger.
    unseen = (1 + 0.5 / classes + len(lesson.grade) / len(grade)) ** 0.5
    below, above = (
        unseen * max(trust * float(np.quantile(ratio[used], 1 - TAIL)) + 1 - trust, 0.25)
        for ratio in (-errors / (evidence.below + 1e-9), errors / (evidence.above + 1e-9))
    )
    return lesson._replace(odds=odds, below=below, above=above)


def _fit(
    inputs: Floats,
    loss: Callable[[Floats], tuple[float, Floats]],
    defaults: Sequence[float],
    penalties: Floats,
) -> tuple[float, ...]:
    """A regression that is shrunk towards the defaults. No weight of the work may be negative, so
    that a better score never lowers a forecast."""

    def objective(weights: Floats) -> tuple[float, Floats]:
        (value, slopes), away = loss(inputs @ weights), weights - defaults
        return value + float(penalties @ away**2) / 2, inputs.T @ slopes + penalties * away

    bounds = [(None, None)] * 2 + [(0, None)] * (len(defaults) - 2)
    found = minimize(objective, defaults, jac=True, method="L-BFGS-B", bounds=bounds)
    return tuple(found.x.round(6).tolist())
