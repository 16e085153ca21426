"""The second stage: ridge regression on one-hot classes, also called a least-squares SVM."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from gdvm.scorespace.batch import Floats, Indices


class Linear(NamedTuple):
    """For each matrix of a space, weights (features, outputs) and an intercept."""

    weights: list[Floats]
    intercepts: list[Floats]

    def __call__(self, space: list[Floats]) -> Floats:
        """Estimates of the one-hot class, in the shape (samples, classes)."""
        return np.hstack([x @ w + b for x, w, b in zip(space, *self, strict=True)])


def ridge(space: list[Floats], y: Indices, alphas: Sequence[float]) -> list[Linear]:
    """A classifier for each penalty. They share the Gram matrix, which is most of the work."""
    targets = np.eye(y.max() + 1)[y]
    classifiers = [Linear([], []) for _ in alphas]
    for x, target in zip(space, np.hsplit(targets, len(space)), strict=True):
        centre, target_mean = x.mean(axis=0), target.mean(axis=0)
        x, target = x - centre, target - target_mean
        wide = x.shape[1] > len(x)
        gram, right_side = (x @ x.T, target) if wide else (x.T @ x, x.T @ target)
        for alpha, linear in zip(alphas, classifiers, strict=True):
            penalised = gram.copy()
            penalised.flat[:: len(gram) + 1] += alpha
            factor = cho_factor(penalised.T, lower=True, overwrite_a=True, check_finite=False)
            solution = cho_solve(factor, right_side, check_finite=False)
            linear.weights.append(x.T @ solution if wide else solution)
            linear.intercepts.append(target_mean - centre @ linear.weights[-1])
    return classifiers
