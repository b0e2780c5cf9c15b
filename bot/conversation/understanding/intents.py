"""What a message asks for: kernel ridge regression on its wording and its meaning."""

import math
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bot.conversation.understanding.features import SHARES, features
from bot.meaning.encoder import Vectors
from bot.words import Words

MEANING_SHARE = 0.72  # of the likeness of two messages; the rest is wording
SHARPNESS = 2.5
RIDGE_ALONE, RIDGE_WITH_MEANING = 0.5, 0.15
RARITY_POWER = 0.75
BLOCK = 512  # rows of the kernel made at once, which bounds the memory beside it


@dataclass(frozen=True)
class Classifier:
    """The examples' features lie in an inverted index: `starts` cuts `rows` and `values` by key."""

    keys: NDArray[np.int64]
    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    values: Vectors
    vectors: Vectors  # the examples' meanings; no columns without the language model
    weights: Vectors  # by example and intent

    def scores(self, words: Words, meaning: Vectors | None) -> Vectors:
        """By intent: about 1 for one that clearly fits, and about 0 for one that does not."""
        likeness = self._by_wording(words)
        if meaning is not None:
            likeness = _blended(likeness, self.vectors @ meaning)
        return likeness @ self.weights

    def familiarity(self, words: Words) -> float:
        """How like its nearest examples the wording is, from 0 to 1."""
        return float(np.partition(self._by_wording(words), -2)[-2:].mean())

    def _by_wording(self, words: Words) -> Vectors:
        likeness = np.zeros(len(self.weights), np.float32)
        groups = _hashed(words)
        keys = np.array([key for group in groups for key in group])
        ends = [self.starts[np.searchsorted(self.keys, keys, side)] for side in ("left", "right")]
        spans = dict(zip(keys.tolist(), map(slice, *(end.tolist() for end in ends)), strict=True))
        counts = Counter({key: span.stop - span.start for key, span in spans.items()})
        for key, value in _weighted(groups, counts, len(likeness)).items():
            likeness[self.rows[spans[key]]] += value * self.values[spans[key]]
        return likeness


def fit(messages: Sequence[Words], intents: Sequence[int], vectors: Vectors | None) -> Classifier:
    # Imported here, since a fitted classifier is read from the cache without them.
    from scipy.linalg import cho_factor, cho_solve
    from scipy.sparse import csr_array

    size, hashed = len(messages), [_hashed(words) for words in messages]
    counts = Counter(key for groups in hashed for group in groups for key in group)
    rows = [_weighted(groups, counts, size) for groups in hashed]
    keys, columns = np.unique([key for row in rows for key in row], return_inverse=True)
    values = np.array([value for row in rows for value in row.values()], np.float32)
    table = csr_array((values, columns, np.cumsum([0, *map(len, rows)])))
    index = table.tocsc()
    kernel = np.empty((size, size), np.float32)
    for block in (slice(start, start + BLOCK) for start in range(0, size, BLOCK)):
        kernel[block] = (table[block] @ index.T).toarray()
        if vectors is not None:
            kernel[block] = _blended(kernel[block], vectors[block] @ vectors.T)
    kernel[np.diag_indices(size)] += RIDGE_ALONE if vectors is None else RIDGE_WITH_MEANING
    targets = np.eye(max(intents) + 1, dtype=np.float32)[list(intents)]
    factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    return Classifier(
        keys,
        index.indptr.astype(np.int64),
        index.indices.astype(np.int32),
        index.data,
        np.empty((size, 0), np.float32) if vectors is None else vectors,
        np.ascontiguousarray(cho_solve(factor, targets, check_finite=False)),
    )


def _blended(wording: Vectors, cosines: Vectors) -> Vectors:
    meaning = np.exp(SHARPNESS * (cosines - 1))
    return np.asarray((1 - MEANING_SHARE) * wording + MEANING_SHARE * meaning, np.float32)


def _hashed(words: Words) -> list[set[int]]:
    return [
        {number << 32 | zlib.crc32(name.encode(errors="replace")) for name in group}
        for number, group in enumerate(features(words))
    ]


def _weighted(groups: list[set[int]], counts: Counter[int], size: int) -> dict[int, float]:
    """A rare feature weighs more, so unknown words make a message less like any example."""
    weighted: dict[int, float] = {}
    for share, group in zip(SHARES, groups, strict=True):
        rarity = {key: math.log(1 + size / max(counts[key], 1)) ** RARITY_POWER for key in group}
        length = math.hypot(*rarity.values()) / math.sqrt(share)
        weighted |= {key: value / length for key, value in rarity.items()}
    return weighted
