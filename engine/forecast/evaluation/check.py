"""The latest closed terms, forecast again: they choose the method, and set ranges and risks."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from engine.forecast.calibration import fit_margins, with_margins
from engine.forecast.evaluation.measures import fails_caught
from engine.forecast.results import Accuracy
from engine.forecast.timeline import Timeline, pass_marks
from engine.scale import Scale

Estimates = Callable[[Sequence[int]], pd.DataFrame]

ROUND_MARKS = 400  # small terms are checked together, until they have this many
FEWEST_ROUNDS, MOST_ROUNDS = 2, 3
PLENTY = 10_000


def check_rounds(timeline: Timeline, before: int) -> list[list[int]]:
    """The orders of the terms to check before this one, oldest first; one fit per round."""
    rounds: list[list[int]] = []
    total, in_round = 0, ROUND_MARKS
    for order, marks in reversed(list(timeline.mark_counts.items())[1:]):
        if order >= before:
            continue
        if in_round >= ROUND_MARKS:
            if len(rounds) >= (FEWEST_ROUNDS if total >= PLENTY else MOST_ROUNDS):
                break
            rounds.insert(0, [])
            in_round = 0
        rounds[0].insert(0, order)
        total, in_round = total + marks, in_round + marks
    return rounds


def errors_of(
    estimates: Estimates, timeline: Timeline, rounds: Sequence[Sequence[int]]
) -> pd.DataFrame:
    """The graded sittings of those rounds, with their estimates, `order` and `round`."""
    if not rounds:
        return pd.DataFrame(
            columns=["order", "grade", "program", "forecast", "spread", "danger", "round"]
        )
    made = pd.concat([estimates(orders).assign(round=at) for at, orders in enumerate(rounds)])
    return made.join(timeline.sittings[["order", "grade", "program"]]).dropna(subset="grade")


def loses(errors: pd.DataFrame, baseline: pd.DataFrame) -> bool:
    return _squared(errors) > _squared(baseline)


def accuracy_of(
    method: str, errors: pd.DataFrame, baseline: pd.DataFrame, scale: Scale, labels: pd.Series
) -> Accuracy:
    """Each round's ranges and risks are set on the rounds before it, as they were when served."""
    rows = pd.concat(
        with_margins(own, fit_margins(errors[errors["round"] < at], scale), scale)
        for at, own in errors.groupby("round")
    )
    failed = (rows.grade < pass_marks(rows, scale)).to_numpy()
    return Accuracy(
        method=method,
        terms=tuple(labels[np.unique(rows.order)]),
        forecasts=len(rows),
        mean_error=float((rows.grade - rows.forecast).abs().mean()),
        baseline_error=float((baseline.grade - baseline.forecast).abs().mean()),
        coverage=float(rows.grade.between(rows.low, rows.high).mean()),
        fails=int(failed.sum()),
        fails_caught=fails_caught(failed, rows.fail_risk.to_numpy()),
    )


def _squared(errors: pd.DataFrame) -> float:
    return float(((errors.grade - errors.forecast) ** 2).sum())
