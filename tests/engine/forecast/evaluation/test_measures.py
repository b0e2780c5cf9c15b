import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks.support.universities import PERCENT
from engine.forecast.calibration import NORMAL, fit_margins
from engine.forecast.evaluation.measures import measure


def test_measures_on_a_worked_example():
    """Bands A, B, E, E are forecast as A, C, D, E; one pass is ranked above one fail."""
    rows = pd.DataFrame(
        {
            "program": "CS",
            "grade": [95, 80, 50, 40],
            "forecast": [92, 76, 62, 40],
            "low": [85, 70, 55, 30],
            "high": [99, 82, 69, 50],
            "fail_risk": [0.0, 0.4, 0.3, 0.9],
            "answered": [True, True, True, False],
        }
    )
    found = measure(rows, PERCENT)
    assert (found.forecasts, found.answered, found.fails, found.fails_caught) == (4, 3, 2, 1)
    assert (found.rmse, found.mae, found.optimism) == (6.5, 4.75, 1.25)
    assert (found.band_accuracy, found.coverage, found.auc) == (0.5, 0.75, 0.75)
    assert (found.precision, found.recall, found.f1) == pytest.approx((2 / 3, 1 / 2, 5 / 9))
    assert found.brier == pytest.approx((0.16 + 0.49 + 0.01) / 4)
    assert [band.share for band in found.error_bands] == [0.25, 0.5, 0, 0.25, 0]
    assert measure(rows[:2], PERCENT).auc is None


def test_margins_recover_skewed_errors_and_their_risk():
    random = np.random.default_rng(0)
    forecast = random.uniform(55, 85, 20_000)
    errors = pd.DataFrame({"forecast": forecast, "spread": 8.0, "danger": (60 - forecast) / 8})
    errors["program"] = "CS"
    skewed = fit_margins(
        errors.assign(grade=forecast + 8 * (1 - random.exponential(size=20_000))), PERCENT
    )
    assert (skewed.below, skewed.above) == pytest.approx(
        (np.log(10) - 1, 1 + np.log(0.9)), abs=0.04
    )
    failed = random.random(20_000) < expit(-0.5 + 1.2 * errors.danger)
    risks = fit_margins(errors.assign(grade=np.where(failed, 50, 70)), PERCENT)
    assert (risks.odds, risks.odds_per_spread) == pytest.approx((-0.5, 1.2), abs=0.06)
    assert fit_margins(errors[:0], PERCENT) == NORMAL
