"""The span of the class means: a few dimensions that hold the plane through any three of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis.separation import Floats, Labels, neighbours

_MOST_FEATURES = 400  # Enough to tell which inputs look alike, and quick for large images too.


def span_basis(points: Floats, labels: Labels) -> Floats:
    """Orthonormal columns, (dimensions, rank), whose span holds the mean of every class.

    Of all such bases this is the nearest to the means themselves, so it moves only as they do.
    """
    classes = np.unique(labels)
    if points.shape[1] <= len(classes):
        return np.eye(points.shape[1])
    members = labels[:, None] == classes
    means = points.T.astype(np.float64) @ (members / members.sum(axis=0))
    left, _, right = np.linalg.svd(means, full_matrices=False)
    basis: Floats = left @ right
    return basis


def covariance_factors(sigma: Floats, basis: Floats) -> Floats:
    """Each diagonal Gaussian's covariance in the span, as L·Lᵀ.

    Returns the lower triangle of each L, row by row. Its entries are lengths, as σ's are.
    """
    scaled = sigma[:, :, None].astype(np.float64) * basis
    covariance = scaled.transpose(0, 2, 1) @ scaled
    # A σ of zero in some dimensions would make the factorisation fail.
    floor = 1e-12 * covariance.trace(axis1=1, axis2=2) + 1e-30
    factors = np.linalg.cholesky(covariance + floor[:, None, None] * np.eye(basis.shape[1]))
    rows, columns = np.tril_indices(basis.shape[1])
    return factors[:, rows, columns]


def lookalike_counts(x: NDArray[Any], labels: Labels) -> NDArray[np.int64]:
    """How often an input of one class has its nearest neighbour in another, either way round.

    The rows and columns are the classes that occur, in order. Networks tend to confuse the same
    classes, and these counts are known before any has trained.
    """
    classes, rank = np.unique(labels, return_inverse=True)
    features = x.reshape(len(x), -1)
    features = features[:, :: features.shape[1] // _MOST_FEATURES + 1].astype(np.float32)
    if x.ndim == 2:  # The columns of a table each have a unit of their own.
        features = features / np.maximum(features.std(axis=0), 1e-12)
    counts = np.zeros((len(classes), len(classes)), np.int64)
    if features.size and (nearest := neighbours(features)) is not None:
        np.add.at(counts, (rank, rank[nearest]), 1)
    np.fill_diagonal(counts, 0)
    return counts + counts.T


def most_alike(counts: NDArray[np.int64], limit: int) -> list[int]:
    """At most `limit` rows of `lookalike_counts`, taken from the most alike pairs, in order."""
    pairs = np.unravel_index(np.argsort(-counts, axis=None, kind="stable"), counts.shape)
    by_likeness = dict.fromkeys(np.column_stack(pairs).ravel().tolist())
    return sorted(list(by_likeness)[:limit])
