"""Fits the paper's PR-change models: the linear and non-linear regressions, and the network."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import least_squares
from statsmodels.regression.linear_model import OLS

from engine.arrays import Floats
from engine.electives.thesis.rank_model import Form, Neuron, RankModel, Year, volatility

FEWEST_YEARS = 50
CREDIT_TERMS = 5  # the inputs that do not describe electives
NEURONS = 6
WEIGHT_DECAY = 10.0
NETWORK_ROWS = 5000


def fit_rank_model(
    years: pd.DataFrame, form: Form, terms_a_year: int = 2, seed: int = 0
) -> RankModel | None:
    """`years` as `panel.student_years` gives them. None where they are too few."""
    if len(years) < FEWEST_YEARS:
        return None
    columns = Year(*(years[name] for name in Year._fields))
    inputs = np.column_stack(
        columns.beside_classmates() if form == "classmates" else columns.inputs()
    )
    change = years.change.to_numpy(float)
    if form == "network":
        model = _network(inputs, change, seed)
    elif form == "nonlinear":
        model = _nonlinear(inputs, change)
    else:
        found = _least_squares(inputs[:, : CREDIT_TERMS if form == "credits" else None], change)
        model = RankModel(form, found[0], found[1:])
    errors = (change - predictions(model, years)) / volatility(years.percentile, years.unsettled)
    below, above = np.quantile(errors, [0.1, 0.9]).tolist()
    required, other, elective = years[[*Year._fields[1:4]]].mean().tolist()
    flow, mean, iqr = years[["flow", "mean", "iqr"]].mean().tolist()
    return replace(
        model,
        usual_features=(flow, mean, iqr),
        below=max(-below, 0.0),
        above=max(above, 0.0),
        terms_a_year=terms_a_year,
        usual_credits=(required, other, elective),
        most_credits=(float(years.required_credits.max()), float(years.other_credits.max())),
    )


def predictions(model: RankModel, years: pd.DataFrame) -> Floats:
    return np.array([model.predict(Year(*row)) for row in years[[*Year._fields]].values.tolist()])


def _least_squares(inputs: Floats, change: Floats) -> tuple[float, ...]:
    """The intercept, then the weights. An input that never varies gets none."""
    centre, spread = _standardising(inputs)
    design = np.column_stack([np.ones(len(change)), (inputs - centre) / spread])
    with warnings.catch_warnings(action="ignore"):  # of collinear inputs, which pinv copes with
        found = OLS(change, design).fit().params
    weights = found[1:] / spread
    return (float(found[0] - weights @ centre), *weights.tolist())


def _nonlinear(inputs: Floats, change: Floats) -> RankModel:
    """g = bw * log(1 + sum of f). Given a2 and a3 the rest is linear, so only they are searched."""
    credits, features = inputs[:, :CREDIT_TERMS], inputs[:, CREDIT_TERMS:]
    sizes = np.abs(features).mean(axis=0) + 1e-9
    unit = sizes[0] / sizes[1:]  # the weights at which each feature counts as much as flow

    def design(relative: Floats) -> Floats:
        total = features @ np.r_[1.0, relative * unit]
        return np.column_stack([credits, np.sign(total) * np.log1p(np.abs(total))])

    def errors(relative: Floats) -> Floats:
        found = _least_squares(terms := design(relative), change)
        return np.asarray(change - found[0] - terms @ found[1:])

    flow, *others = _least_squares(inputs, change)[1 + CREDIT_TERMS :]
    from_linear = np.clip(np.array(others) / unit / (flow or 1), -99, 99)
    fits = [
        least_squares(errors, start, bounds=(-100, 100), max_nfev=30)
        for start in (from_linear, np.ones(2))
    ]
    best = min(fits, key=lambda fit: fit.cost).x
    found = _least_squares(design(best), change)
    a2, a3 = (best * unit).tolist()
    return RankModel("nonlinear", found[0], found[1:], (a2, a3))


def _network(inputs: Floats, change: Floats, seed: int) -> RankModel:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    centre, spread = _standardising(inputs)
    size = float(change.std()) or 1.0
    rows = np.random.default_rng(seed).permutation(len(change))[:NETWORK_ROWS]
    network = MLPRegressor(
        hidden_layer_sizes=(NEURONS,),
        activation="tanh",
        solver="lbfgs",
        alpha=WEIGHT_DECAY,
        max_iter=200,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((inputs[rows] - centre) / spread, change[rows] / size)
    # The scaling is folded into the weights, so that they apply to the raw inputs.
    weights = network.coefs_[0].T / spread
    biases = network.intercepts_[0] - weights @ centre
    hidden = zip(biases.tolist(), weights.tolist(), strict=True)
    return RankModel(
        "network",
        float(network.intercepts_[1][0] * size),
        tuple((network.coefs_[1][:, 0] * size).tolist()),
        hidden=tuple(Neuron(bias, tuple(each)) for bias, each in hidden),
    )


def _standardising(inputs: Floats) -> tuple[Floats, Floats]:
    spread = inputs.std(axis=0)
    return inputs.mean(axis=0), np.where(spread > 1e-9, spread, np.inf)
