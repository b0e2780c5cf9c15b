"""From the evidence on each elective to its effect, interval and verdict."""

import warnings

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtr, stdtrit
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.multitest import multipletests

from engine.arrays import Flags, Floats
from engine.electives.evidence import SIZES, Evidence, gather_evidence
from engine.electives.sparsity import chance_real
from engine.planning.history import ProgramHistory

FALSE_DISCOVERIES = 0.05
# For `helps` with a clean placebo. Judging by the weaker of two readings is already cautious.
WITH_CLEAN_PLACEBO = 0.1
CLEAN_PLACEBO = 0.1  # the least p-value
CONFIDENCE = 0.95
FEWEST_FOR_FEATURES = 8
# An interval this many standard deviations of a mark wide says nothing.
WIDEST = 4


def estimate_effects(history: ProgramHistory, features: pd.DataFrame) -> pd.DataFrame:
    """By course that anyone took before a core course: students, and where it could be estimated
    effect, error, low, high, verdict, lean and placebo."""
    evidence = gather_evidence(history)
    columns = ["effect", "error", "low", "high", "verdict", "lean", "placebo"]
    table = pd.DataFrame(columns=columns, dtype=float)
    if len(evidence.courses):
        own = np.isin(evidence.courses, history.courses_in("elective"))
        table = judge(evidence, features.reindex(evidence.courses).fillna(0).to_numpy(), own)
    return table.reindex(evidence.takers.index).assign(students=evidence.takers)


def judge(evidence: Evidence, features: Floats, own: Flags) -> pd.DataFrame:
    """A verdict needs both readings to show it, and the interval covers both."""
    estimates, errors = evidence.estimates, evidence.errors
    freedom = evidence.takers[evidence.courses].to_numpy() - 1
    scores = estimates / errors
    weaker = np.where(scores[0] * scores[1] > 0, np.abs(scores).min(axis=0), 0)
    placebo = 2 * stdtr(freedom, -np.abs(evidence.placebo))
    found = _discoveries(weaker * np.sign(scores[0]), freedom, own, placebo >= CLEAN_PLACEBO)

    margins = errors * stdtrit(freedom, (1 + CONFIDENCE) / 2)
    estimate, error = estimates.mean(axis=0), errors.max(axis=0)
    low, high = (estimates - margins).min(axis=0), (estimates + margins).max(axis=0)
    found &= (low > 0) | (high < 0)
    lean = np.zeros(len(own))
    if found.any():
        share = np.minimum(found.mean(), 0.5)
        real = chance_real(weaker * error, error**2, SIZES[0] * evidence.spread, share)
        lean = np.where(found, 0, np.sign(estimate) * real * (2 * ndtr(weaker) - 1))
    table = {
        "effect": np.clip(shrunk(estimate, error, features), low, high),
        "error": (high - low) / 4,
        "low": low,
        "high": high,
        "verdict": np.select([~found, estimate > 0], ["no_evidence", "helps"], "hurts"),
        "lean": lean,
        "placebo": placebo,
    }
    return pd.DataFrame(table, evidence.courses)[high - low < WIDEST * evidence.spread]


def _discoveries(scores: Floats, freedom: Floats, own: Flags, clean: Flags) -> Flags:
    """False discoveries are controlled among `helps` and among `hurts`, and apart for the
    programme's own electives and for other departments'."""
    found = np.zeros(len(scores), dtype=bool)
    helps, hurts = stdtr(freedom, -scores), stdtr(freedom, scores)
    tests = [(helps, FALSE_DISCOVERIES), (hurts, FALSE_DISCOVERIES)]
    tests.append((np.where(clean, helps, 1), WITH_CLEAN_PLACEBO))
    for family in filter(np.any, (own, ~own)):
        for p_values, rate in tests:
            found[family] |= multipletests(p_values[family], rate, "fdr_bh")[0]
    return found


def shrunk(estimate: Floats, error: Floats, features: Floats) -> Floats:
    """Towards what the paper's three features predict, or 0 among few electives. One that lies
    far from that is shrunk less, so that a lone real effect is not lost among many nil ones."""
    expected, fitted, weights = np.zeros(len(estimate)), 0, 1 / (error**2 + np.median(error**2))
    if len(estimate) >= FEWEST_FOR_FEATURES:
        design = np.column_stack([np.ones(len(estimate)), features])
        with warnings.catch_warnings(action="ignore"):  # of collinear features
            expected = WLS(estimate, design, weights).fit().fittedvalues
        fitted = design.shape[1]
    squares = (estimate - expected) ** 2 * len(estimate) / (len(estimate) - fitted)
    variety = max(np.average(squares - error**2, weights=weights), 0)
    scatter = np.maximum(error**2 + variety, (estimate - expected) ** 2)
    return np.asarray(estimate + (expected - estimate) * error**2 / scatter)
