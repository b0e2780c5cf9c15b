"""How much a passage sounds like a crisis: above 0, it is taken for one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from bot.conversation.crisis.passages import passages, plain
from bot.conversation.crisis.wording import UNMISTAKABLE, Wording, wording
from bot.meaning.encoder import Encoder, Vectors

WEIGHTS = Path(__file__).with_name("weights.safetensors")
MEANING_WEIGHT = 2.0  # against 1 for wording
SHARPNESS = 2.0
# These bound what one message can cost.
END = 4096  # characters judged at either end; no Telegram message is longer
MOST_ENCODED = 16  # passages


@dataclass(frozen=True)
class Scorer:
    """Two support vector machines: one on wording alone, and one on wording and meaning."""

    alone: Vectors  # a weight for each slot, and then the bias
    beside_meaning: Vectors
    examples: Vectors
    example_weights: Vectors

    def score(self, text: str, encoder: Encoder | None) -> float:
        """That of the message's most alarming passage."""
        if UNMISTAKABLE.search(plain(text)):
            return 1.0
        if len(text) > 2 * END:
            text = f"{text[:END]}\n{text[-END:]}"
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

    def by_wording(self, wordings: Sequence[Wording]) -> Vectors:
        return _linear(self.alone, wordings)

    def by_meaning(self, wordings: Sequence[Wording], vectors: Vectors) -> Vectors:
        near = likeness(vectors, self.examples) @ self.example_weights
        return _linear(self.beside_meaning, wordings) + near


@cache
def trained() -> Scorer:
    return Scorer(**{name: x.astype(np.float32) for name, x in load_file(WEIGHTS).items()})


def likeness(some: Vectors, others: Vectors) -> Vectors:
    return np.asarray(MEANING_WEIGHT * np.exp(SHARPNESS * (some @ others.T - 1)), np.float32)


def _linear(weights: Vectors, wordings: Sequence[Wording]) -> Vectors:
    sums = [weights[list(each)] @ list(each.values()) + weights[-1] for each in wordings]
    return np.array(sums, np.float32)
