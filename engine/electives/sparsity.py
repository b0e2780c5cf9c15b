"""Estimates many weights of which most are nil, learning from the data which are not."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from engine.arrays import Floats

ROUNDS = 12
RAREST = 0.05  # no kind of weight is ever taken to be rarer than this
SMALLEST = 1e-8


@dataclass(frozen=True)
class Solution:
    weights: Floats  # under the priors
    covariance: Floats
    estimate: Floats  # each weight from the data and the others' priors, free of its own
    variance: Floats


def solve(information: Floats, score: Floats, priors: Floats) -> Solution:
    """`priors` are the variances of the weights around 0."""
    priors = np.maximum(priors, SMALLEST)
    covariance = np.asarray(np.linalg.inv(information + np.diag(1 / priors)), dtype=float)
    weights, own = covariance @ score, np.diag(covariance)
    variance = 1 / np.maximum(1 / own - 1 / priors, 1e-3)
    return Solution(weights, covariance, variance * weights / own, variance)


def chance_real(estimate: Floats, variance: Floats, size: float | Floats, share: Floats) -> Floats:
    """That a weight is not nil, if `share` of them are not and those have this typical size."""
    wider = variance + size**2
    evidence = np.log(variance / wider) + estimate**2 * (1 / variance - 1 / wider)
    return np.asarray(expit(np.log(share / (1 - share)) + evidence / 2))


def learn_priors(information: Floats, score: Floats, priors: Floats, sizes: Floats) -> Floats:
    """`priors` has a row for each kind of weight. Those with a size in `sizes` are learnt, the rest
    kept. A weight that the data shows is set free, and one that it does not is held near 0."""
    size, share = sizes[:, None], np.full((len(sizes), 1), 0.2)
    for _ in range(ROUNDS):
        found = solve(information, score, priors.ravel())
        estimate, variance = (x.reshape(priors.shape) for x in (found.estimate, found.variance))
        real = chance_real(estimate, variance, size, share)
        kept = size**2 / (size**2 + variance)
        learnt = real * ((kept * estimate) ** 2 + kept * variance)
        priors = np.where(size > 0, (priors + 2 * learnt) / 3, priors)
        share = np.clip(real.mean(axis=1, keepdims=True), RAREST, 0.5)
    return priors
