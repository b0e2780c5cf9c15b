"""A BERT sentence encoder in plain NumPy."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from bot.meaning.tokenizer import Tokenizer

Vectors = NDArray[np.float32]

WORDS = "embeddings.word_embeddings.weight"
BATCH_TOKENS = 512


class Encoder:
    """Safe to share between threads. A text is read up to the tokenizer's limit, 128 tokens."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._width: int = config["hidden_size"]
        self._epsilon: float = config["layer_norm_eps"]
        self._tokenizer = Tokenizer(folder / "tokenizer.json")
        self._file = folder / "model.safetensors"
        with safe_open(self._file, "np") as file:
            names = set(file.keys()) - {WORDS}
            self._weights: dict[str, Vectors] = {name: file.get_tensor(name) for name in names}

    def encode(self, texts: Sequence[str], most_tokens: int | None = None) -> Vectors:
        """A row of length 1 for each text, so that a dot product is a cosine."""
        tokens = [self._tokenizer.tokens(text, most_tokens) for text in texts]
        vectors = np.empty((len(texts), self._width), np.float32)
        for batch in _batches(tokens):
            vectors[batch] = self._pooled([tokens[place] for place in batch])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    def _pooled(self, texts: list[list[int]]) -> Vectors:
        """The texts' tokens lie end to end, so that the weights are read once for all of them."""
        ends = np.cumsum([len(text) for text in texts])[:-1]
        positions = np.concatenate([np.arange(len(text)) for text in texts])
        x = self._word_vectors([token for text in texts for token in text])
        x += self._weights["embeddings.position_embeddings.weight"][positions]
        x += self._weights["embeddings.token_type_embeddings.weight"][0]
        x = self._normalised(x, "embeddings")
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            parts = (
                np.split(self._dense(x, f"{layer}.attention.self.{part}"), ends)
                for part in ("query", "key", "value")
            )
            attended = np.concatenate(list(map(self._attention, *parts)))
            x += self._dense(attended, f"{layer}.attention.output.dense")
            x = self._normalised(x, f"{layer}.attention.output")
            inner = _gelu(self._dense(x, f"{layer}.intermediate.dense"))
            x = self._normalised(x + self._dense(inner, f"{layer}.output.dense"), f"{layer}.output")
        return np.stack([text.mean(axis=0) for text in np.split(x, ends)])

    def _word_vectors(self, tokens: list[int]) -> Vectors:
        """The table is four fifths of the file. Mapped only for the moment, it takes no memory."""
        mapped: Any = safe_open(self._file, "np")
        table = mapped.get_slice(WORDS)
        return np.concatenate([table[token : token + 1] for token in tokens])

    def _attention(self, *parts: Vectors) -> Vectors:
        query, key, value = (p.reshape(len(p), self._heads, -1).swapaxes(0, 1) for p in parts)
        scores = query @ key.swapaxes(1, 2) * query.shape[2] ** -0.5
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        mixed: Vectors = shares / shares.sum(axis=2, keepdims=True) @ value
        return mixed.swapaxes(0, 1).reshape(-1, self._width)

    def _dense(self, x: Vectors, name: str) -> Vectors:
        return x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, x: Vectors, name: str) -> Vectors:
        x = x - x.mean(axis=1, keepdims=True)
        x /= np.sqrt((x * x).mean(axis=1, keepdims=True) + self._epsilon)
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return np.asarray(x * scale + shift)


def _gelu(x: Vectors) -> Vectors:
    """The usual approximation, since NumPy has no error function."""
    return np.asarray(0.5 * x * (1 + np.tanh(0.7978846 * x * (1 + 0.044715 * x * x))), np.float32)


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    batch: list[int] = []
    size = 0
    for place, text in enumerate(tokens):
        batch.append(place)
        size += len(text)
        if size >= BATCH_TOKENS or place == len(tokens) - 1:
            yield batch
            batch, size = [], 0
