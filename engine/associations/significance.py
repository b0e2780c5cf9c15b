"""False-discovery control, shared by links, rules and order effects."""

import numpy as np
from statsmodels.stats.multitest import fdrcorrection

from engine.associations.marks import Flags, Floats

FALSE_DISCOVERY_RATE = 0.05


def discoveries(p_values: Floats, tests: int = 0) -> Flags:
    """Benjamini-Hochberg. NaN was not tested; `tests` counts any that were screened out before."""
    tested = ~np.isnan(p_values)
    found = np.zeros(len(p_values), dtype=bool)
    if count := int(tested.sum()):
        rate = FALSE_DISCOVERY_RATE * count / max(tests, count)
        found[tested] = fdrcorrection(p_values[tested], rate)[0]
    return found
