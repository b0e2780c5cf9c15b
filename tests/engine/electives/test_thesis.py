import math

import numpy as np
import pandas as pd
import pytest

from benchmarks.support.universities import university_from
from engine.electives.thesis.fitting import fit_rank_model, predictions
from engine.electives.thesis.panel import elective_features, student_years
from engine.electives.thesis.rank_model import Neuron, RankModel, Year, volatility
from engine.planning.history import histories, numbered

YEAR = Year(40, 20, 10, 6, flow=1.5, mean=110, iqr=70)
CREDITS = (-0.1, 0.1, 0.05, -0.001, 0.2)  # -4 + 2 + 0.5 - 1.2 + 1.2 = -1.5 for YEAR


def generated(truth, size=1500, noise=0.5, seed=0):
    rng = np.random.default_rng(seed)
    taken = rng.integers(0, 4, size)
    years = pd.DataFrame(
        {
            "percentile": rng.uniform(1, 99, size),
            "required_credits": rng.integers(10, 40, size),
            "expected": 0.0,
            "other_credits": rng.integers(0, 20, size),
            "earlier_elective_credits": rng.integers(0, 20, size),
            "flow": taken * rng.uniform(0.2, 5, size),
            "mean": taken * rng.uniform(30, 70, size),
            "iqr": taken * rng.uniform(20, 60, size),
            "unsettled": 0.5,
        }
    )
    return years.assign(change=truth(years) + rng.normal(0, noise, size))


def from_credits(y):
    total = y.required_credits + y.other_credits
    own = 0.1 * y.required_credits + 0.05 * y.other_credits + 0.2 * y.earlier_elective_credits
    return 2 - 0.1 * y.percentile - 0.001 * total * y.percentile + own


def features(y):
    return y.flow + (0.0004 * y["mean"] + 0.0008 * y.iqr) * y.percentile


def test_worked_examples():
    linear = RankModel("linear", 2, (*CREDITS, 0.4, 0.001, -0.0005))
    assert linear.predict(YEAR) == pytest.approx(2 - 1.5 + 0.6 + 4.4 - 1.4)
    nonlinear = RankModel("nonlinear", 2, (*CREDITS, 3), (0.001, 0.0005))
    assert nonlinear.predict(YEAR) == pytest.approx(0.5 + 3 * math.log(1 + 1.5 + 4.4 + 1.4))
    assert nonlinear.predict(Year(40, 20, 10, 6)) == pytest.approx(0.5)
    hidden = Neuron(-1, (0.05, *[0] * 7)), Neuron(0, (0, 0, 0, 0, 0, -1, 0, 0))
    network = RankModel("network", 1, (2, 4), hidden=hidden)
    assert network.predict(YEAR) == pytest.approx(1 + 2 * 0.761594 - 4 * 0.905148, abs=1e-5)


def test_the_linear_regression_recovers_its_weights():
    model = fit_rank_model(generated(lambda y: from_credits(y) + 0.5 * features(y)), "linear")
    assert model.weights == pytest.approx((*CREDITS, 0.5, 0.0002, 0.0004), rel=0.15)


def test_the_nonlinear_regression_recovers_its_weights():
    years = generated(lambda y: from_credits(y) + 3 * np.log(1 + features(y)))
    model = fit_rank_model(years, "nonlinear")
    assert model.weights == pytest.approx((*CREDITS, 3), rel=0.15)
    assert model.feature_weights == pytest.approx((0.0004, 0.0008), rel=0.3)


def test_the_network_learns_a_curve_that_the_regression_cannot():
    def curve(y):
        return 8 * np.sin(y.percentile / 16) + y.flow / 2

    years, unseen = generated(curve), generated(curve, noise=0, seed=1)
    errors = {
        form: (predictions(fit_rank_model(years, form), unseen) - unseen.change).std()
        for form in ("linear", "network")
    }
    assert errors["network"] < 1.2 < 3 < errors["linear"]


def test_the_range_holds_four_in_five_unseen_years():
    years, unseen = (generated(from_credits, noise=5, seed=seed) for seed in (0, 1))
    model = fit_rank_model(years, "credits")
    errors = (unseen.change - predictions(model, unseen)) / volatility(unseen.percentile, 0.5)
    assert errors.between(-model.below, model.above).mean() == pytest.approx(0.8, abs=0.04)


def test_too_few_years_give_no_model():
    assert fit_rank_model(generated(from_credits, size=20), "linear") is None


def test_features_and_years_of_a_worked_example():
    # Ten students with PR 5, 15 ... 95. The best four take E; then C3 turns the order round.
    rows = [(s, "2020-1", "C1", 70 + s, "core", 4) for s in range(10)]
    rows += [(s, "2020-2", "C2", 70 + s, "core", 4) for s in range(10)]
    rows += [(s, "2021-1", "E", 99, "elective", 2) for s in range(6, 10)]
    rows += [(s, "2021-1", "C3", 90 - 2 * s, "core", 4) for s in range(10)]
    rows += [(s, "2021-2", "C4", 90 - s, "core", 4) for s in range(10)]
    columns = ["student_id", "term", "course_id", "grade", "category", "credits"]
    university = university_from(pd.DataFrame(rows, columns=columns))
    (history,) = histories(university, numbered(university))

    found = elective_features(history)
    assert found.values.tolist() == [pytest.approx([0.4 + 0.4, 80, 87.5 - 72.5])]
    best = student_years(history, found).set_index("student").loc[9]
    assert best[[*Year._fields[:-1]]].tolist() == pytest.approx([95, 8, 2, 0, 0.8, 80, 15])
    assert (best.change, best.unsettled) == (-90, 0.5)
