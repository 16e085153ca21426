"""Stratified subsets and label noise."""

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int64]


def stratified_order(y: Labels, rng: np.random.Generator) -> NDArray[np.intp]:
    """A random order of the examples in which every prefix keeps the classes' proportions.

    A larger training subset therefore contains every smaller one of the same seed.
    """
    shuffled = rng.permutation(len(y))
    position = np.empty(len(y))
    for label in np.unique(y):
        members = y[shuffled] == label
        position[members] = np.arange(members.sum()) / members.sum()
    return shuffled[np.argsort(position, kind="stable")]


def with_label_noise(y: Labels, share: float, n_classes: int, rng: np.random.Generator) -> Labels:
    """A copy of `y` in which `share` of the labels name another class, chosen uniformly."""
    chosen = rng.permutation(len(y))[: round(share * len(y))]
    noisy = y.copy()
    noisy[chosen] = (y[chosen] + rng.integers(1, n_classes, len(chosen))) % n_classes
    return noisy
