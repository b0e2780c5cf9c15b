"""Frequent itemsets from mlxtend."""

import warnings

import numpy as np
import pandas as pd

from engine.arrays import Flags

with warnings.catch_warnings():  # importing it switches every deprecation warning on
    from mlxtend.frequent_patterns import apriori


def frequent_sets(baskets: Flags, least: int, longest: int) -> dict[tuple[int, ...], int]:
    """The sets of columns that at least `least` rows hold together, and how many rows do."""
    size = len(baskets)
    if size < least or not baskets.size:
        return {}
    # Half a row of slack keeps a count at the very threshold safe from rounding.
    found = apriori(pd.DataFrame(baskets), min_support=(least - 0.5) / size, max_len=longest)
    counts = np.rint(found["support"].to_numpy(float) * size).astype(int).tolist()
    sets = (tuple(sorted(map(int, items))) for items in found["itemsets"].tolist())
    return dict(zip(sets, counts, strict=True))
