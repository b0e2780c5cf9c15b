"""A linear support vector machine, one class against the rest.

It solves what scikit-learn's LinearSVC solves, the same way: squared hinge loss, by coordinate
descent on the dual. Importing scikit-learn would more than double the serving process's memory.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Features = Mapping[str, float]

BIAS = ""
PASSES = 12


class LinearSvm:
    def __init__(self, examples: Sequence[tuple[str, Features]], cost: float) -> None:
        self._labels = sorted({label for label, _ in examples})
        names = dict.fromkeys([BIAS, *(name for _, features in examples for name in features)])
        self._rows = {name: row for row, name in enumerate(names)}
        self._weights = np.zeros((len(names), len(self._labels)))
        self._fit(examples, ridge=0.5 / cost)

    def scores(self, features: Features) -> dict[str, float]:
        """About 1 for a label that clearly fits, and -1 or less for one that does not."""
        rows, values = self._sparse(features)
        return dict(zip(self._labels, (values @ self._weights[rows]).tolist(), strict=True))

    def _fit(self, examples: Sequence[tuple[str, Features]], ridge: float) -> None:
        vectors = [self._sparse(features) for _, features in examples]
        curvatures = [values @ values + ridge for _, values in vectors]
        signs = np.where(np.array([[label] for label, _ in examples]) == self._labels, 1.0, -1.0)
        duals = np.zeros_like(signs)
        random = np.random.default_rng(0)
        for _ in range(PASSES):
            for i in random.permutation(len(examples)).tolist():
                (rows, values), dual, sign = vectors[i], duals[i], signs[i]
                weights = self._weights[rows]
                slope = sign * (values @ weights) - 1 + ridge * dual
                step = np.maximum(-slope / curvatures[i], -dual)
                dual += step
                self._weights[rows] = weights + values[:, None] * (step * sign)

    def _sparse(self, features: Features) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        seen = {self._rows[n]: x for n, x in {BIAS: 1.0, **features}.items() if n in self._rows}
        return np.array(list(seen)), np.array(list(seen.values()))
