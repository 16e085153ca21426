"""Sample stratified subsets, and add label noise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Labels = NDArray[np.int64]


def stratified_order(y: NDArray[Any], rng: np.random.Generator) -> NDArray[np.intp]:
    """A random order of the examples in which every prefix keeps the classes' proportions.

    A larger training subset therefore contains every smaller one of the same seed.
    Multi-label examples are only shuffled.
    """
    shuffled = rng.permutation(len(y))
    if y.ndim == 2:
        return shuffled
    position = np.empty(len(y))
    for label in np.unique(y):
        members = y[shuffled] == label
        position[members] = np.arange(members.sum()) / members.sum()
    return shuffled[np.argsort(position, kind="stable")]


def with_label_noise(
    y: NDArray[Any], share: float, n_classes: int, rng: np.random.Generator
) -> NDArray[Any]:
    """A copy of `y` in which `share` of the labels name another class, chosen uniformly.

    In multi-label data, that share of the examples has all its labels shifted by one random offset.
    """
    chosen = rng.permutation(len(y))[: round(share * len(y))]
    noisy = y.copy()
    shifts = rng.integers(1, max(2, n_classes), len(chosen))
    if y.ndim == 1:
        noisy[chosen] = (y[chosen] + shifts) % n_classes
    else:
        noisy[chosen] = y[chosen[:, None], (np.arange(n_classes) + shifts[:, None]) % n_classes]
    return noisy
