"""Course clusters from a self-organising map, their number chosen by silhouette."""

import numpy as np
from minisom import MiniSom
from sklearn.metrics import silhouette_score

from engine.arrays import Floats, Ints

ITERATIONS = 160
CLUSTER_COUNTS = range(3, 8)
STARTS = 3
NEIGHBOURHOOD = 0.5  # narrow, since each neuron of so small a map is a cluster of its own


def som_clusters(vectors: Floats, seed: int) -> Ints:
    """A cluster for each row; all in one when there are too few rows to compare clusterings."""
    best, best_score = np.zeros(len(vectors), np.intp), -np.inf
    random = np.random.default_rng(seed)
    for count in CLUSTER_COUNTS:
        if count >= len(vectors):
            break
        maps = [_train(vectors, count, random) for _ in range(STARTS)]
        labels = min(maps, key=lambda each: each[0])[1]
        if len(set(labels)) < CLUSTER_COUNTS.start:
            continue
        score = silhouette_score(vectors, labels)
        if score > best_score:
            best, best_score = labels, score
    return best


def vectors_from(similarity: Floats, dimensions: int | None = None) -> Floats:
    """Points whose inner products are the similarities, as nearly as `dimensions` allow."""
    values, axes = np.linalg.eigh(similarity)
    points: Floats = (axes * np.sqrt(np.maximum(values, 0)))[:, ::-1][:, :dimensions]
    return points


def _train(vectors: Floats, count: int, random: np.random.Generator) -> tuple[float, Ints]:
    """The quantisation error, and each row's winning neuron."""
    som = MiniSom(1, count, vectors.shape[1], sigma=NEIGHBOURHOOD, random_seed=0)
    som.get_weights()[0] = vectors[_far_apart(vectors, count, random)]
    som.train(random.permutation(vectors), ITERATIONS)
    distances = np.linalg.norm(vectors[:, None] - som.get_weights()[0], axis=2)
    return float(distances.min(axis=1).mean()), distances.argmin(axis=1)


def _far_apart(vectors: Floats, count: int, random: np.random.Generator) -> list[int]:
    """Starting points in different clusters, which so few iterations could not find alone."""
    chosen = [int(random.integers(len(vectors)))]
    while len(chosen) < count:
        gap = np.linalg.norm(vectors[:, None] - vectors[chosen], axis=2).min(axis=1) ** 4 + 1e-12
        chosen.append(int(random.choice(len(vectors), p=gap / gap.sum())))
    return chosen
