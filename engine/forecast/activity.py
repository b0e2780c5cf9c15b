"""Whether a column of the activity file holds amounts or text."""

import numpy as np
import pandas as pd


def is_given(values: pd.Series) -> pd.Series:
    return values.notna() & (values != "")


def amounts_in(values: pd.Series) -> pd.Series | None:
    """None where most of what is given is no number."""
    numbers = pd.to_numeric(values, errors="coerce").astype(np.float64)
    if numbers.count() < is_given(values).sum() / 2:
        return None
    return numbers.where(np.isfinite(numbers))
