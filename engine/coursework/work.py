"""One student's work in one course, and the sums that are done at reply time. Pure Python."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from engine.coursework.reasons import Done, pull, reasons_after
from engine.coursework.update import (
    RANGE_SPREADS,
    TINY,
    Lesson,
    Prior,
    Sitting,
    Yardstick,
    tally,
    updated,
    weigh,
)
from engine.forecast.results import Forecast, Reason
from engine.scale import Scale

State = Literal["marked", "missing", "excused", "pending"]
STATES: tuple[State, ...] = ("marked", "missing", "excused", "pending")
COUNTED = ("marked", "missing")
MOST_CREDIT = 1.5  # of an item's maximum; a score beyond it is taken for a slip, not extra credit


class Item(NamedTuple):
    name: str
    state: State
    score: float | None
    max_score: float | None
    weight: float  # its share of this student's course
    due: float | None


@dataclass(frozen=True)
class Basis:
    """All that a forecast is worked out from, besides the student's items."""

    transcript: Forecast
    against: Yardstick
    lessons: tuple[Lesson, ...]
    scale: Scale


@dataclass(frozen=True)
class Work:
    term: str
    course_id: str
    items: tuple[Item, ...]  # by due date, else as the gradebook lists them
    weights_guessed: bool
    guessed_maxima: dict[str, float]  # of the items whose maximum the gradebook does not give
    forecast: Forecast | None = None
    basis: Basis | None = None

    @property
    def unlisted(self) -> float:
        """The share of the course that the weights leave to work that is not in the gradebook."""
        return max(round(1 - sum(each.weight for each in self.items), 9), 0.0)

    @property
    def marked_share(self) -> float:
        return sum(each.weight for each in self.items if each.state in COUNTED)

    @property
    def earned(self) -> float:
        """As a share of the whole course."""
        return sum(each.weight * self.share(each) for each in self.items)

    @property
    def average(self) -> float | None:
        return self.earned / self.marked_share if self.marked_share else None

    @property
    def missing(self) -> tuple[Item, ...]:
        return tuple(each for each in self.items if each.state == "missing")

    def out_of(self, name: str) -> float:
        return self._maximum(next(each for each in self.items if each.name == name))

    def share(self, item: Item) -> float:
        return min(max((item.score or 0) / self._maximum(item), 0), MOST_CREDIT)

    def _maximum(self, item: Item) -> float:
        return item.max_score or self.guessed_maxima[item.name]


@dataclass(frozen=True)
class Needed:
    earned: float  # these two are shares of the course
    remaining: float
    average: float | None  # on the remaining work: safe up to 0, and out of reach above 1
    items: tuple[Item, ...]  # the remaining work that the gradebook lists


def share_for(mark: float, scale: Scale) -> float | None:
    """None for letters and grade points, whose cut-offs are each teacher's own."""
    return (mark - scale.low) / scale.span if scale.low == 0 and scale.high >= 10 else None


def needed(work: Work, share: float) -> Needed:
    items = tuple(each for each in work.items if each.state == "pending" and each.weight)
    remaining = sum(each.weight for each in items) + work.unlisted
    average = round((share - work.earned) / remaining, 9) if remaining else None
    return Needed(work.earned, remaining, average, items)


def suppose(work: Work, scores: Mapping[str, float]) -> Work:
    """As if those items, by name, had those scores."""
    items = tuple(
        each._replace(state="marked", score=scores[each.name]) if each.name in scores else each
        for each in work.items
    )
    supposed = replace(work, items=items)
    return replace(supposed, forecast=_forecast(supposed, work.basis)) if work.basis else supposed


def _forecast(work: Work, basis: Basis) -> Forecast:
    sittings = [
        Sitting(each.state in COUNTED, work.share(each), each.weight) for each in work.items
    ]
    if not any(each.counted for each in sittings):
        return basis.transcript
    prior, against = prior_of(basis.transcript), basis.against
    evidence = weigh(prior, tally(sittings, against.pieces, against.listed), against, basis.scale)
    pieces = [
        Done(item.name, item.state == "missing", share, pull(share, weight, piece.mean))
        for item, (counted, share, weight), piece in zip(
            work.items, sittings, against.pieces, strict=True
        )
        if counted
    ]
    after = updated(prior, evidence, basis.lessons, basis.scale)
    causes = evidence.marked, evidence.kept, evidence.from_scores, evidence.from_undone
    return forecast_after(
        basis.transcript, after[:4], causes, pieces, work.weights_guessed, basis.scale
    )


def forecast_after(
    transcript: Forecast,
    figures: Sequence[float],
    causes: Sequence[float],
    pieces: Sequence[Done],
    weights_guessed: bool,
    scale: Scale,
) -> Forecast:
    grade, low, high, fail_risk = figures
    marked, kept, from_scores, from_undone = causes
    return Forecast(
        course_id=transcript.course_id,
        term=transcript.term,
        grade=grade,
        low=low,
        high=high,
        fail_risk=fail_risk,
        thin=transcript.thin and kept > 0.5,
        reasons=reasons_after(transcript.reasons, kept, from_scores, from_undone, pieces, scale),
        revise=transcript.revise,
        marked=max(marked, TINY),
        weights_guessed=weights_guessed,
    )


def prior_of(forecast: Forecast) -> Prior:
    risk = min(max(forecast.fail_risk, 1e-6), 1 - 1e-6)
    return Prior(forecast.grade, forecast.low, forecast.high, risk, math.log(risk / (1 - risk)))


def usual_forecast(course_id: str, term: str, scale: Scale) -> Forecast:
    """Where no transcript gives one: a middling pass, and one chance in ten of failing."""
    margin = 0.45 * (scale.high - scale.pass_mark) or RANGE_SPREADS * scale.span / 4
    grade = scale.clip(scale.pass_mark + margin)
    low, high = scale.clip(grade - margin), scale.clip(grade + margin)
    return Forecast(course_id, term, grade, low, high, 0.1, True, (Reason("no_history", 0.0),))
