"""A decision tree, tuned by grid search with ten-fold cross-validation."""

from itertools import product

import numpy as np
from sklearn import config_context
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

from engine.arrays import Floats, Ints

FOLDS = 10
CRITERIA = ("gini", "entropy")
LEAVES = (15, 5)
DEPTHS = range(1, 7)


def tuned_tree(inputs: Floats, bands: Ints, seed: int) -> tuple[DecisionTreeClassifier, float]:
    """The best tree, refitted on every row, and its cross-validated accuracy."""
    folds = list(KFold(FOLDS, shuffle=True, random_state=seed).split(inputs))
    grid = list(product(CRITERIA, LEAVES))
    right = np.zeros((len(DEPTHS), len(grid)))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for column, (criterion, leaf) in enumerate(grid):
            for train, test in folds:
                tree = _tree(criterion, leaf, DEPTHS[-1], seed).fit(inputs[train], bands[train])
                right[:, column] += (at_each_depth(tree, inputs[test]) == bands[test]).sum(axis=1)
    depth, column = divmod(int(right.argmax()), len(grid))  # the shallowest among equals
    best = _tree(*grid[column], DEPTHS[depth], seed).fit(inputs, bands)
    return best, float(right.max() / len(bands))


def at_each_depth(tree: DecisionTreeClassifier, inputs: Floats) -> Ints:
    """Trees grow greedily, so a deep one holds every shallower one: one fit tries all depths."""
    nodes, values = tree.tree_, inputs.astype(np.float32)  # as the tree compares them
    answers = tree.classes_[nodes.value[:, 0].argmax(axis=1)]
    at, rows, found = np.zeros(len(inputs), np.intp), np.arange(len(inputs)), []
    for _ in DEPTHS:
        left = values[rows, np.maximum(nodes.feature[at], 0)] <= nodes.threshold[at]
        child = np.where(left, nodes.children_left[at], nodes.children_right[at])
        at = np.where(child >= 0, child, at)
        found.append(answers[at])
    return np.array(found)


def _tree(criterion: str, leaf: int, depth: int, seed: int) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(
        criterion=criterion, min_samples_leaf=leaf, max_depth=depth, random_state=seed
    )
