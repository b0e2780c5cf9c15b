"""How much a passage sounds like a crisis: above 0, it is taken for one."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from bot.conversation.crisis.passages import passages
from bot.conversation.freetext.words import is_han, split, stem
from bot.meaning.encoder import Encoder, Vectors

WEIGHTS = Path(__file__).with_name("weights.safetensors")
SLOTS = 2**16
SHARPNESS = 2.0
MOST_ENCODED = 16  # passages of one message, which bounds its cost


@dataclass(frozen=True)
class Scorer:
    """Two support vector machines: one on wording alone, and one on wording and meaning."""

    alone: Vectors  # a weight for each slot, and then the bias
    beside_meaning: Vectors
    examples: Vectors
    example_weights: Vectors

    def score(self, text: str, encoder: Encoder | None) -> float:
        """That of the message's most alarming passage."""
        found = passages(text)
        if not found:
            return -1.0
        wordings = [wording(passage) for passage in found]
        scores = self.by_wording(wordings)
        if encoder is not None:
            chosen = np.argsort(-scores)[:MOST_ENCODED]
            vectors = encoder.encode([found[place] for place in chosen])
            scores = self.by_meaning([wordings[place] for place in chosen], vectors)
        return float(scores.max())

    def by_wording(self, wordings: Sequence[NDArray[np.int32]]) -> Vectors:
        return _linear(self.alone, wordings)

    def by_meaning(self, wordings: Sequence[NDArray[np.int32]], vectors: Vectors) -> Vectors:
        near = likeness(vectors, self.examples) @ self.example_weights
        return _linear(self.beside_meaning, wordings) + near


@cache
def trained() -> Scorer:
    return Scorer(**{name: x.astype(np.float32) for name, x in load_file(WEIGHTS).items()})


def wording(passage: str) -> NDArray[np.int32]:
    """The slots of its words, runs of words, and runs of letters, which survive a typo."""
    words = [word.text for word in split(passage)]
    stems = [stem(word) for word in words]
    runs = {" ".join(stems[at : at + size]) for size in (1, 2, 3) for at in range(len(stems))}
    for word in (f"<{word}>" for word in words if not is_han(word)):
        runs.update(f"#{word[at : at + 4]}" for at in range(len(word) - 3))
    return np.array(sorted({zlib.crc32(run.encode()) % SLOTS for run in runs}), np.int32)


def likeness(some: Vectors, others: Vectors) -> Vectors:
    return np.asarray(np.exp(SHARPNESS * (some @ others.T - 1)), np.float32)


def _linear(weights: Vectors, wordings: Sequence[NDArray[np.int32]]) -> Vectors:
    sums = [weights[slots].sum() / max(len(slots), 1) ** 0.5 + weights[-1] for slots in wordings]
    return np.array(sums, np.float32)
