"""Guards against luck, when thousands of pairs or rules are looked at together."""

import numpy as np
from statsmodels.stats.multitest import fdrcorrection

from engine.arrays import Flags, Floats

FALSE_DISCOVERY_RATE = 0.05
GRID_STEP = 0.025
PRIOR_STEPS = 100


def discoveries(p_values: Floats, tests: int = 0) -> Flags:
    """Benjamini-Hochberg. NaN was not tested; `tests` counts any that were screened out before."""
    tested = ~np.isnan(p_values)
    found = np.zeros(len(p_values), dtype=bool)
    if count := int(tested.sum()):
        rate = FALSE_DISCOVERY_RATE * count / max(tests, count)
        found[tested] = fdrcorrection(p_values[tested], rate)[0]
    return found


def shrink(correlations: Floats, errors: Floats, least: float) -> tuple[Floats, Floats]:
    """Empirical Bayes: each true correlation's expected size, and its chance of reaching `least`.

    Among hundreds of faint correlations, some measure large by luck and are significant too,
    being truly above zero. How true values are spread is learnt from all the pairs together.
    """
    expected, chance = np.full((2, len(correlations)), np.nan)
    known = ~np.isnan(correlations)
    if not known.any():
        return expected, chance
    # `least` lies midway between two points of the grid.
    grid = np.arange(-1, 1, GRID_STEP) + (least + GRID_STEP / 2) % GRID_STEP
    # Pairs that measure alike share a row, which bounds the work however many there are.
    alike = correlations[known].round(2) + 1j * np.maximum(errors[known], GRID_STEP / 2).round(3)
    rows, row, pairs = np.unique(alike, return_inverse=True, return_counts=True)
    likelihood = np.exp(-(((rows.real[:, None] - grid) / rows.imag[:, None]) ** 2) / 2)
    prior = np.ones(len(grid))
    for _ in range(PRIOR_STEPS):
        # One imagined pair, spread evenly, keeps every value possible.
        prior = prior * (likelihood.T @ (pairs / (likelihood @ prior))) + 1 / len(grid)
    posterior = likelihood * prior / (likelihood @ prior)[:, None]
    expected[known], chance[known] = (posterior @ grid)[row], (posterior @ (grid > least))[row]
    return expected, chance
