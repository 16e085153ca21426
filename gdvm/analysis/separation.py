"""How far apart the classes lie. Always measure in the latent space, never on a projection."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.integer[Any]]

_ROWS = 128  # Distances are made in blocks that stay in the processor's cache.


def spread(points: Floats) -> float:
    """The root-mean-square distance of the points from their centre."""
    return float(np.sqrt(points.var(axis=0, dtype=np.float64).sum()))


def coincide(points: Floats) -> bool:
    """Whether the points differ by no more than float32 rounding."""
    return spread(points) <= 1e-6 * float(np.abs(points).max())


def _distances(points: Floats, dtype: type[np.floating[Any]]) -> Iterator[tuple[slice, Floats]]:
    """Blocks of rows of the distance matrix, in units of the points' spread."""
    # Centring and scaling keep |a|² + |b|² − 2a·b accurate for close or distant points.
    unit = ((points - points.mean(axis=0, dtype=np.float64)) / spread(points)).astype(dtype)
    norms, ones = np.square(unit).sum(axis=1, keepdims=True), np.ones((len(unit), 1), dtype)
    left, right = np.hstack([-2 * unit, norms, ones]), np.hstack([unit, ones, norms]).T
    for start in range(0, len(unit), _ROWS):
        rows = slice(start, start + _ROWS)
        block = left[rows] @ right
        np.fill_diagonal(block[:, rows], 0)
        yield rows, np.sqrt(np.abs(block, out=block), out=block)


def _distance_sums(points: Floats, members: Floats, *, cosine: bool) -> Floats:
    """From each point, the summed distance to the other points of each group: (n, groups)."""
    if not cosine:
        return np.concatenate([block @ members for _, block in _distances(points, np.float32)])
    # Σ (1 − u·v) over a group is its size less u·Σv, so no matrix of distances is needed.
    lengths = np.linalg.norm(points.astype(np.float64), axis=1, keepdims=True)
    unit = points / np.maximum(lengths, 1e-30)
    to_itself = (lengths == 0) * members
    sums = members.sum(axis=0) - unit @ (unit.T @ members) - to_itself
    return np.where(sums > 1e-9, sums, 0)


def silhouette(points: Floats, labels: Labels, *, cosine: bool = False) -> float:
    """The mean silhouette, from −1 to 1. It is 0 for a single class or coinciding points."""
    _, group, counts = np.unique(labels, return_inverse=True, return_counts=True)
    if len(counts) < 2 or coincide(points):
        return 0.0
    members = np.eye(len(counts), dtype=np.float32)[group]
    sums = _distance_sums(points, members, cosine=cosine)
    index = np.arange(len(points))
    within = sums[index, group] / np.maximum(counts[group] - 1, 1)
    sums[index, group] = np.inf
    between = (sums / counts).min(axis=1)
    scores = (between - within) / np.maximum(np.maximum(within, between), 1e-30)
    return float(np.where(counts[group] > 1, scores, 0).mean())


def label_silhouette(points: Floats, flags: NDArray[np.bool_], *, cosine: bool = False) -> float:
    """For multi-label data: the silhouette of "has it" against "has not", averaged over labels.

    Labels with fewer than two points on either side are left out.
    """
    having = flags.sum(axis=0)
    flags = flags[:, (having > 1) & (having < len(flags) - 1)]
    if not flags.size or coincide(points):
        return 0.0
    having, members = flags.sum(axis=0), np.hstack([flags, ~flags]).astype(np.float32)
    to_having, to_others = np.hsplit(_distance_sums(points, members, cosine=cosine), 2)
    within = np.where(flags, to_having / (having - 1), to_others / (len(flags) - having - 1))
    between = np.where(flags, to_others / (len(flags) - having), to_having / having)
    return float(((between - within) / np.maximum(np.maximum(within, between), 1e-30)).mean())


def neighbours(points: Floats) -> Labels | None:
    """Each point's nearest other point; None if all coincide."""
    if coincide(points):
        return None
    nearest = np.empty(len(points), np.intp)
    for rows, block in _distances(points, np.float64):
        np.fill_diagonal(block[:, rows], np.inf)
        nearest[rows] = block.argmin(axis=1)
    return nearest


def margin(points: Floats, labels: Labels, weight: Floats, bias: Floats) -> float | None:
    """The median distance to the nearest boundary of the true class, in units of the spread.

    The classifier is argmax(z·Wᵀ + b). A point on the wrong side has a negative distance.
    Dividing by the spread makes latent spaces of different sizes comparable.
    """
    if coincide(points):
        return None
    index = np.arange(len(points))
    scores = points.astype(np.float64) @ weight.T + bias
    slopes = np.linalg.norm(weight[:, None] - weight[None], axis=2)[labels]
    distances = (scores[index, labels, None] - scores) / np.maximum(slopes, 1e-30)
    distances[index, labels] = np.inf
    return float(np.median(distances.min(axis=1)) / spread(points))


def label_margin(
    points: Floats, flags: NDArray[np.bool_], weight: Floats, bias: Floats
) -> float | None:
    """`margin` for one boundary per label. A point with any label wrong has a negative distance."""
    if coincide(points):
        return None
    scores = points.astype(np.float64) @ weight.T + bias
    distances = np.where(flags, scores, -scores) / np.maximum(np.linalg.norm(weight, axis=1), 1e-30)
    return float(np.median(distances.min(axis=1)) / spread(points))
