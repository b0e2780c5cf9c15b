"""From the transcript's forecast and the work so far to one forecast.

Plain arithmetic, so that the same lines serve a whole class as arrays at a sync, and one student's
supposed score as floats at reply time.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from engine.scale import Scale

Number = Any  # a float, or an array with one for each student

RANGE_SPREADS = 1.2816  # from the middle of a normal 80% range to its end
ODDS_PER_SPREAD = 1.7  # the logistic curve closest to the normal one
FARTHEST = 3.0  # spreads from the class that one score can count for
RECENCY = 2.0  # at the start of a course, the latest work counts e**2 times the earliest
PRACTICE = 0.5  # attention shared evenly among the pieces, so that work without weight counts too
FIDELITY = 0.95  # the correlation of a finished gradebook's total with the grade
ARITHMETIC = 0.8  # trust that a finished gradebook's total is the grade, and will not be curved
USUAL_SPREAD = 0.15  # of the scores on one piece, as shares of its maximum
RETURN_SPREAD = 0.35  # the same for a student who has stopped, and may or may not start again
LEAST_DOUBT = 0.2  # the share of the variance in level that no transcript explains
TINY = 1e-9


class Piece(NamedTuple):
    """How a class did on an item, in shares of its maximum."""

    mean: float  # of those who did it
    spread: float
    average: float  # these two are of all, missing work included
    centre: float = 0.0  # the mean `standing`
    telling: float = 1.0  # under 1 where it hardly tells students apart
    beyond: float = 0.0  # the mean of `beyond`


class Sitting(NamedTuple):
    """What one item is to a student."""

    counted: Number  # 1 where it is marked or missing
    share: Number  # of its maximum; 0 where there is no score
    weight: Number  # its share of the course


class Prior(NamedTuple):
    grade: Number
    low: Number
    high: Number
    fail_risk: Number
    odds: Number  # the log odds of `fail_risk`


class Lesson(NamedTuple):
    """How to read the work at one stage of a course. The defaults need no past gradebooks."""

    stage: float  # the share of the course that is marked
    grade: tuple[float, ...] = (
        0.0,
        0.0,
        0.0,
        1.0,
        1.0,
        0.0,
        0.0,
    )  # weights of `Evidence.for_grade`
    odds: tuple[float, ...] = (0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0)  # and of `Evidence.for_odds`
    below: float = 1.0  # stretch the ends of the range
    above: float = 1.0


@dataclass(frozen=True)
class Yardstick:
    """What a student's work is read against."""

    pieces: tuple[Piece, ...]
    grade: float  # the class's mean forecast from transcripts
    spread: float  # of the grades to expect in it
    shared: float  # the share of a forecast's variance that moves the whole class alike
    width: float  # by how much standings spread more than unrelated noise would make them
    listed: float  # the share of the course that the gradebook is taken to hold
    in_points: bool  # a grade on this scale can be a share of the points
    is_exact: bool  # the weights and the maxima are known


class Tally(NamedTuple):
    standing: Number  # in the class's spreads
    undone: Number  # the share of the work, by attention, that is missing or scored 0
    from_undone: Number  # the part of `standing` that comes of it
    of_level: Number  # the correlation to expect between `standing` and the student's level
    grade_of_level: Number  # and between the grade and that level
    direct: Number  # what `standing` and the grade share besides: the luck of the marked work
    beyond: Number  # the share of the course's points lost past what `standing` counts
    marked: Number  # share of the course
    average: Number  # of the counted work, by weight
    class_average: Number  # on the same work


class Evidence(NamedTuple):
    # Rows: a constant, the transcript's lead on the class, undone work, the standing, the points.
    for_grade: Any
    for_odds: Any  # the same, with the transcript's odds in third place
    below: Number
    above: Number
    marked: Number
    kept: Number  # the share of its weight that the transcript keeps
    from_scores: Number  # grade points against the class
    from_undone: Number


def standing(share: Number, mean: Number, spread: Number) -> Number:
    """Work not done is worse than the worst attempt at it, but only by so much."""
    against_class = (share - mean) / spread
    return clipped(against_class, -FARTHEST, FARTHEST) - (share <= 0) * 0.5


def beyond(share: Number, mean: Number, spread: Number) -> Number:
    """A disaster says only so much about the next piece, but its points are gone all the same."""
    return clipped(share - mean + FARTHEST * spread, -2, 0)


def tally(sittings: Sequence[Sitting], pieces: Sequence[Piece], listed: float) -> Tally:
    """Each score is the student's level plus noise, and the grade is their weighted sum."""
    marked = listed * sum(each.counted * each.weight for each in sittings)
    # Late in a course, the work is less a sign of what will come than a part of the grade.
    ahead = 1 - marked
    practice = ahead * PRACTICE / len(sittings)
    whole = sum(each.counted * (each.weight + practice) for each in sittings) + TINY
    so_far = attention = total = undone = lost = level = noise = told = direct = earned = 0.0
    course_level = course_noise = usual = gone = 0.0
    for (counted, share, weight), piece in zip(sittings, pieces, strict=True):
        own = counted * (weight + practice) / whole
        so_far = so_far + own
        own = own * math.e ** (RECENCY * ahead * so_far)
        part = weight * listed
        steady = _steady(part)
        loading, against = (
            steady**0.5,
            own * (standing(share, piece.mean, piece.spread) - piece.centre),
        )
        attention, total = attention + own, total + against
        undone, lost = undone + own * (share <= 0), lost + against * (share <= 0)
        level, noise = level + own * loading, noise + own**2 * (1 - steady)
        told = told + own * loading * piece.telling
        direct = direct + own * part * (1 - steady) * piece.telling
        course_level = course_level + part * loading
        course_noise = course_noise + part**2 * (1 - steady)
        earned, usual = earned + counted * part * share, usual + counted * part * piece.average
        gone = gone + counted * part * (beyond(share, piece.mean, piece.spread) - piece.beyond)
    rest = 1 - listed * sum(each.weight for each in sittings)
    course_level = course_level + rest * _steady(rest) ** 0.5
    course_noise = course_noise + rest**2 * (1 - _steady(rest)) / 2
    spread = (level**2 + noise) ** 0.5 + TINY
    course_spread = (course_level**2 + course_noise) ** 0.5 / FIDELITY + TINY
    return Tally(
        standing=total / spread,
        undone=undone / (attention + TINY),
        from_undone=lost / spread,
        of_level=told / spread,
        grade_of_level=course_level / course_spread + TINY,
        direct=direct / spread / course_spread,
        beyond=gone,
        marked=marked,
        average=earned / (marked + TINY),
        class_average=usual / (marked + TINY),
    )


def _steady(weight: Number) -> Number:
    """The share of a score's variance that is the student's level: more in a larger piece."""
    return 0.25 + 0.4 * weight / (abs(weight) + 0.1)


def weigh(prior: Prior, work: Tally, against: Yardstick, scale: Scale) -> Evidence:
    """Bayes' rule, with all normal: the transcript tells of the student's level, and the work
    tells of that level and is a part of the grade."""
    before = spread_of(prior, scale)
    own = before**2 * (1 - against.shared)
    luck = 1 - work.grade_of_level**2
    doubt = clipped((own / against.spread**2 - luck) / (1 - luck + TINY), LEAST_DOUBT, 2)
    of_standing = work.of_level**2 * doubt + 1 - work.of_level**2
    of_grade = (1 - luck) * doubt + luck
    of_both = work.of_level * work.grade_of_level * doubt + work.direct
    gain = against.spread * of_both / of_standing
    kept = 1 - gain * work.of_level / work.grade_of_level / against.spread
    lead = prior.grade - against.grade
    gone = ARITHMETIC * scale.span * work.beyond
    shift = gain * work.standing / against.width + gone - (1 - kept) * lead
    variance = before**2 - own * clipped(of_both**2 / of_standing / of_grade, 0, FIDELITY**2)

    # Where the points add up to the grade, they take over as the course runs out.
    by_points = against.in_points * (scale.low + work.average * scale.span - prior.grade)
    trust = against.in_points * against.is_exact * ARITHMETIC * work.marked**4
    to_come = ((1 - work.marked) * USUAL_SPREAD * scale.span) ** 2
    variance = (1 - trust) * variance + trust * to_come
    # These widen the range only, or a worse score could lower the risk.
    may_return = work.undone * ((1 - work.marked) * RETURN_SPREAD * scale.span) ** 2
    disagreement = trust * (1 - trust) * (by_points - shift) ** 2
    narrowed = clipped((variance + disagreement + may_return) ** 0.5 / before, 0, 1)
    even = RANGE_SPREADS * before * (1 - narrowed)
    on_class = (work.average - work.class_average) * scale.span
    moves = (
        (1 - trust) * shift,
        trust * by_points,
        work.marked * by_points,
        work.marked * on_class,
    )
    # As steep as the transcript's own risk, or a forecast under the pass mark could look safe.
    margin = clipped((prior.grade - scale.pass_mark) / before, 1, 100)
    steep = clipped(-prior.odds / margin, ODDS_PER_SPREAD, 3 * ODDS_PER_SPREAD)
    return Evidence(
        for_grade=(against.spread + 0 * lead, lead, -against.spread * work.undone, *moves),
        for_odds=(
            1.0 + 0 * before,
            -lead / before,
            prior.odds * before / variance**0.5,
            work.undone,
            *(-steep * move / variance**0.5 for move in moves),
        ),
        below=narrowed * (narrowed * (prior.grade - prior.low) + even),
        above=narrowed * (narrowed * (prior.high - prior.grade) + even),
        marked=work.marked,
        kept=kept,
        from_scores=gain * (work.standing - work.from_undone) / against.width,
        from_undone=gain * work.from_undone / against.width,
    )


def updated(prior: Prior, evidence: Evidence, lessons: Sequence[Lesson], scale: Scale) -> Prior:
    """`lessons` rise by stage, and a student between two stages gets some of each."""
    grade = odds = below = above = 0.0
    for part, lesson in _parts(evidence.marked, (Lesson(0.0), *lessons)):
        grade = grade + part * _dot(lesson.grade, evidence.for_grade)
        odds = odds + part * _dot(lesson.odds, evidence.for_odds)
        below, above = below + part * lesson.below, above + part * lesson.above
    grade = clipped(prior.grade + grade, scale.low, scale.high)
    odds = clipped(odds, -20, 20)
    return Prior(
        grade=grade,
        low=clipped(grade - below * evidence.below, scale.low, scale.high),
        high=clipped(grade + above * evidence.above, scale.low, scale.high),
        fail_risk=1 / (1 + math.e**-odds),
        odds=odds,
    )


def _parts(marked: Number, lessons: Sequence[Lesson]) -> Iterable[tuple[Number, Lesson]]:
    reached = 1.0
    for lesson, following in pairwise(lessons):
        beyond = clipped((marked - lesson.stage) / (following.stage - lesson.stage), 0, 1)
        yield reached - beyond, lesson
        reached = beyond
    yield reached, lessons[-1]


def spread_of(prior: Prior, scale: Scale) -> Number:
    return clipped((prior.high - prior.low) / (2 * RANGE_SPREADS), scale.span / 100, scale.span)


def clipped(value: Number, low: Number, high: Number) -> Number:
    inside = (value > low) * (value < high)
    return inside * value + (value <= low) * low + (value >= high) * high


def _dot(weights: Sequence[float], inputs: Sequence[Number]) -> Number:
    return sum(weight * each for weight, each in zip(weights, inputs, strict=True))
