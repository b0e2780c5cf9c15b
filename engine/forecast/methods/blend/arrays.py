"""Small tools for rows that are sorted into groups."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from engine.arrays import Ints, totals

Floats = NDArray[np.floating[Any]]
Numbers = NDArray[Any]

BATCH = 1000


def means(group: Ints, values: Numbers, size: int, prior: float = 0.0) -> Floats:
    """Shrunk as if each group had `prior` more rows at 0; 0 for a group with no rows."""
    counts = np.maximum(totals(group, None, size) + prior, 1e-9)
    return np.asarray(totals(group, values, size) / counts)


def pairs_within(group: Ints, most: int) -> tuple[Ints, Ints]:
    """Every pair of rows in one group, the earlier first; a fixed sample if there are too many."""
    earlier = np.arange(len(group)) - np.searchsorted(group, group)
    ends = np.cumsum(earlier)
    count = int(earlier.sum())
    sample = np.random.default_rng(0)
    chosen = np.arange(count) if count <= most else np.sort(sample.integers(0, count, most))
    second = np.searchsorted(ends, chosen, side="right")
    return np.asarray(second - (ends[second] - chosen), np.intp), second


def batches(known: Ints, wanted: Ints, depth: int) -> Iterator[tuple[Ints, Ints]]:
    """Positions in `known` (the last `depth`) and in `wanted`, a row per group that has both.

    Groups with equally many known rows come together, so that one call solves them all. A group
    with fewer wanted rows than the others repeats its last.
    """
    groups, starts, counts = np.unique(wanted, return_index=True, return_counts=True)
    ends = np.searchsorted(known, groups, side="right")
    sizes = np.minimum(ends - np.searchsorted(known, groups), depth)
    for size in np.unique(sizes[sizes > 0]):
        alike = np.flatnonzero(sizes == size)
        for batch in np.split(alike, range(BATCH, len(alike), BATCH)):
            steps = np.minimum(np.arange(counts[batch].max()), counts[batch, None] - 1)
            yield ends[batch, None] - size + np.arange(size), starts[batch, None] + steps


def kernel_weights(
    kernels: Sequence[Numbers],
    products: Floats,
    trust: Floats,
    prior: Sequence[float],
    strength: float,
) -> Floats:
    """How much of each kernel explains the products of paired residuals; none is negative."""
    design = np.column_stack(kernels) * trust[:, None]
    gram = design.T @ design + strength * np.eye(len(prior))
    moments = design.T @ (products * trust) + strength * np.array(prior)
    root = np.linalg.cholesky(gram)
    return np.asarray(nnls(root.T, np.linalg.solve(root, moments))[0])
