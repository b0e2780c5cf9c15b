"""Whether a file is the whole list of a class or of a term's offerings, or only adds to it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from storage.importing.values import cells
from storage.long_lists import some_of

NAMED = 3  # in a line for the operator


@dataclass(frozen=True)
class Listing:
    """Masks over the rows of the store and the file together."""

    whole: cells.Mask  # of a group that the file lists most of
    partial: cells.Mask  # of a group that it lists a few of
    names: pd.DataFrame  # of each row's group

    def groups(self, mask: cells.Mask) -> list[str]:
        _, names = cells.combinations([self.names[name][mask] for name in self.names])
        return [" ".join(filter(None, name)) for name in names]


def describe_listing(
    listing: Listing, dropped: int, what: str, gone: str, added_to: str = ""
) -> Iterator[str]:
    if listing.whole.any():
        groups = some_of(listing.groups(listing.whole), NAMED)
        yield (
            f"Taken as {what} of {groups}, since it lists most of "
            f"what is stored. Missing from it, and so {gone}: {dropped:,}."
        )
    if listing.partial.any():
        groups = some_of(listing.groups(listing.partial), NAMED)
        yield (
            f"Taken as additions to {added_to}{groups}, since it "
            "lists only a few of what is stored. Those missing from it stay."
        )


def share(group: cells.Positions, part: cells.Mask, whole: cells.Mask) -> np.ndarray:
    """For each row, the share of its group's `whole` that is in `part`."""
    counted = np.bincount(group, weights=part & whole)
    return np.asarray((counted / np.maximum(np.bincount(group, weights=whole), 1))[group])
