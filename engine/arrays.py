"""Array types, and sums over rows that are numbered by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]


def totals(group: Ints, values: NDArray[Any] | None, size: int = 0) -> Floats:
    """Each group's sum of `values`, or its count of rows."""
    return np.bincount(group, values, size).astype(np.float64, copy=False)


def indicators(codes: Ints) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
