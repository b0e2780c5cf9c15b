"""Ranges and risks, set on the errors that a method made on earlier terms."""

import numpy as np
import pandas as pd
from scipy.special import expit

from engine.arrays import Floats
from engine.forecast.timeline import pass_marks
from engine.forecast.unenrolled import Margins
from engine.scale import Scale

# What a normal distribution would give; real errors outweigh it from a few dozen on.
NORMAL = Margins(below=1.28, above=1.28, odds=0.0, odds_per_spread=1.8)
NORMAL_WORTH = 20
NARROWEST = 0.25
TAIL = 0.1


def fit_margins(errors: pd.DataFrame, scale: Scale) -> Margins:
    """`errors` has program, grade, forecast, spread and danger, each from terms before its own."""
    if errors.empty:
        return NORMAL
    scaled = (errors.grade - errors.forecast) / errors.spread
    trust = len(errors) / (len(errors) + NORMAL_WORTH)
    below = trust * -scaled.quantile(TAIL) + (1 - trust) * NORMAL.below
    above = trust * scaled.quantile(1 - TAIL) + (1 - trust) * NORMAL.above
    danger = errors.danger.to_numpy()
    odds, steeper = logistic_weights(
        np.column_stack([np.ones(len(danger)), danger]),
        NORMAL.odds_per_spread * danger,
        (errors.grade < pass_marks(errors, scale)).to_numpy(float),
        penalties=np.array([0.5, 3.0]),
    )
    return Margins(
        below=max(float(below), NARROWEST),
        above=max(float(above), NARROWEST),
        odds=float(odds),
        odds_per_spread=max(NORMAL.odds_per_spread + float(steeper), 0.0),
    )


def with_margins(estimates: pd.DataFrame, margins: Margins, scale: Scale) -> pd.DataFrame:
    """Adds low, high and fail_risk."""
    return estimates.assign(
        low=(estimates.forecast - margins.below * estimates.spread).clip(scale.low, scale.high),
        high=(estimates.forecast + margins.above * estimates.spread).clip(scale.low, scale.high),
        fail_risk=expit(margins.odds + margins.odds_per_spread * estimates.danger),
    )


def logistic_weights(inputs: Floats, offset: Floats, failed: Floats, penalties: Floats) -> Floats:
    """Ridge logistic regression on top of the log odds in `offset`, so defined without a fail."""

    def loss(weights: Floats) -> float:
        odds = offset + inputs @ weights
        return float((np.logaddexp(0, odds) - failed * odds).sum() + penalties @ weights**2 / 2)

    weights = np.zeros(inputs.shape[1])
    for _ in range(30):
        risk = expit(offset + inputs @ weights)
        curvature = (inputs.T * (risk * (1 - risk))) @ inputs + np.diag(penalties)
        step = np.linalg.solve(curvature, inputs.T @ (failed - risk) - penalties * weights)
        before = loss(weights)
        while loss(weights + step) > before + 1e-9:
            step /= 2
        weights = weights + step
        if np.abs(step).max() < 1e-4:
            break
    return weights
