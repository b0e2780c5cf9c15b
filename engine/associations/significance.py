"""False-discovery control, shared by links, rules and order effects."""

import numpy as np
from statsmodels.stats.multitest import fdrcorrection

from engine.associations.marks import Flags, Floats

FALSE_DISCOVERY_RATE = 0.05
GRID_STEP = 0.025
LARGEST = 0.9
PRIOR_STEPS = 100


def discoveries(p_values: Floats, tests: int = 0) -> Flags:
    """Benjamini-Hochberg. NaN was not tested; `tests` counts any that were screened out before."""
    tested = ~np.isnan(p_values)
    found = np.zeros(len(p_values), dtype=bool)
    if count := int(tested.sum()):
        rate = FALSE_DISCOVERY_RATE * count / max(tests, count)
        found[tested] = fdrcorrection(p_values[tested], rate)[0]
    return found


def chance_of_reaching(correlations: Floats, errors: Floats, least: float) -> Floats:
    """The chance that each true correlation is `least` or more, by empirical Bayes.

    Among hundreds of faint correlations, some measure large by luck and are significant too,
    being truly above zero. How true values are spread is learnt from all the pairs together.
    """
    chance = np.zeros(len(correlations))
    known = ~np.isnan(correlations)
    if not known.any():
        return chance
    # The threshold lies midway between two points of the grid. Fisher's z makes errors even.
    edge = np.arctanh(np.clip(least, -LARGEST, LARGEST))
    grid = np.arange(-1, np.arctanh(LARGEST) + 2 * GRID_STEP, GRID_STEP) + GRID_STEP / 2
    grid += edge % GRID_STEP
    seen = np.arctanh(np.clip(correlations[known], -0.75, LARGEST))
    distance = (seen[:, None] - grid) / np.maximum(errors[known, None], GRID_STEP / 2)
    likelihood = np.exp(-(distance**2) / 2)
    prior = np.ones(len(grid))
    for _ in range(PRIOR_STEPS):
        # One imagined pair, spread evenly, keeps every value possible.
        prior = prior * (likelihood.T @ (1 / (likelihood @ prior))) + 1 / len(grid)
    chance[known] = likelihood @ (prior * (grid > edge)) / (likelihood @ prior)
    return chance
