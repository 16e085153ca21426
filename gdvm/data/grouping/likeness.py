"""Measure whether pairs of examples resemble each other more than their classes explain."""

import numpy as np

from gdvm.data.grouping.vectors import Vectors
from gdvm.data.groups import Mask, Rows

Pairs = tuple[Rows, Rows]

FEWEST_PAIRS, _MOST_PAIRS = 8, 2000
_STANDARD_ERRORS = 4


def within_classes(x: Vectors, classes: Rows) -> Vectors:
    """Subtract each class's mean, so that sorting or naming by class makes no likeness."""
    sizes = np.maximum(np.bincount(classes), 1)
    residuals = np.array(x, order="F")
    for column in residuals.T:
        column -= (np.bincount(classes, column) / sizes)[classes]
    return residuals


def pairs_within(groups: Rows) -> Pairs:
    """Pair each example with a random other one of its group."""
    order = np.random.default_rng(0).permutation(len(groups))
    order = order[np.argsort(groups[order], kind="stable")]
    together = groups[order[1:]] == groups[order[:-1]]
    return order[:-1][together], order[1:][together]


def of_inputs(residuals: Vectors, pairs: Pairs, columns: Mask | slice = slice(None)) -> float:
    """The correlation between the two sides of the pairs, or 0 if chance could explain it."""
    if len(pairs[0]) < FEWEST_PAIRS:
        return 0.0
    first, second = (residuals[rows[:: 1 + len(rows) // _MOST_PAIRS]][:, columns] for rows in pairs)
    products = (first * second).sum(axis=1)
    if products.sum() <= _STANDARD_ERRORS * products.std() * np.sqrt(len(products)):
        return 0.0
    return float(2 * products.sum() / (np.square(first).sum() + np.square(second).sum()))


def of_labels(classes: Rows, pairs: Pairs) -> float:
    """Cohen's κ of the pairs' classes: 1 if they always agree, and 0 if only by chance."""
    first, second = classes[pairs[0]], classes[pairs[1]]
    if len(first) < FEWEST_PAIRS:
        return 0.0
    chance = np.square(np.bincount(classes) / len(classes)).sum()
    return float(((first == second).mean() - chance) / max(1 - chance, 1e-9))
