"""The paper's PR-change models, as plain numbers to predict from. Free of heavy imports."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Form = Literal["classmates", "credits", "linear", "nonlinear", "network"]
Features = tuple[float, float, float]  # an elective's flow, and its takers' mean PR and IQR


class Year(NamedTuple):
    """One student's academic year. Flow, mean and IQR are summed over the electives taken in it."""

    percentile: float  # a year earlier
    required_credits: float
    other_credits: float
    earlier_elective_credits: float
    flow: float = 0.0
    mean: float = 0.0
    iqr: float = 0.0
    expected: float = 0.0  # the change that everyone's expected marks would bring

    def beside_classmates(self) -> tuple[float, ...]:
        """The last term is for the weak who leave, which costs the middle of a class most."""
        rank = self.percentile
        return (*self.inputs()[:5], self.expected, rank * (100 - rank))

    def inputs(self) -> tuple[float, ...]:
        """The regression's terms, in the paper's order. Columns of numbers work as well."""
        rank, required, other = self.percentile, self.required_credits, self.other_credits
        credits = (rank, required, other, (required + other) * rank, self.earlier_elective_credits)
        return (*credits, self.flow, self.mean * rank, self.iqr * rank)


@dataclass(frozen=True)
class Neuron:
    bias: float
    weights: tuple[float, ...]


@dataclass(frozen=True)
class RankModel:
    """`weights` apply to: credits, the first five inputs; linear, all eight; nonlinear, the first
    five and g; network, the `hidden` neurons; classmates, which is ours, `beside_classmates`."""

    form: Form
    intercept: float
    weights: tuple[float, ...]
    feature_weights: tuple[float, float] = (0.0, 0.0)  # a2 and a3
    hidden: tuple[Neuron, ...] = ()
    below: float = 0.0  # the 80% range's ends, in units of `volatility`
    above: float = 0.0
    terms_a_year: float = 2.0
    usual_credits: tuple[float, float, float] = (0.0, 0.0, 0.0)  # required, other, earlier elective
    usual_features: Features = (0.0, 0.0, 0.0)
    most_credits: tuple[float, float] = (0.0, 0.0)  # required and other, in the years fitted on

    def predict(self, year: Year) -> float:
        inputs = year.beside_classmates() if self.form == "classmates" else year.inputs()
        if self.form == "network":
            inputs = tuple(math.tanh(n.bias + _dot(n.weights, inputs)) for n in self.hidden)
        elif self.form == "nonlinear":
            total = _dot((1.0, *self.feature_weights), inputs[5:])
            inputs = (*inputs[:5], math.copysign(math.log1p(abs(total)), total))
        return self.intercept + _dot(self.weights, inputs)


def volatility(percentile: float, unsettled: float) -> float:
    """Ranks move most in the crowded middle, and while few of the core marks are in."""
    share = percentile / 100
    return (0.3 + 4 * share * (1 - share)) * (0.05 + unsettled)


def _dot(weights: Iterable[float], values: Iterable[float]) -> float:
    return sum(weight * value for weight, value in zip(weights, values, strict=False))
