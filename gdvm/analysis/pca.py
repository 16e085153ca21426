"""Principal components that hold still from one frame to the next."""

from typing import NamedTuple

import numpy as np

from gdvm.analysis.separation import Floats, coincide

_WIDE = 256  # Above this many dimensions, finding all the components would take seconds.
_BLOCK, _ROUNDS = 12, 8


class Plane(NamedTuple):
    axes: Floats
    """(dimensions, 2), orthonormal. The origin stays put, and N(0, I) stays N(0, I)."""
    share: float
    """The share of the points' variance that lies in the plane."""


def _leading_directions(centred: Floats) -> Floats:
    """An orthonormal basis that holds the first components, by subspace iteration."""
    basis: Floats = np.random.default_rng(0).standard_normal((centred.shape[1], _BLOCK))
    for _ in range(_ROUNDS):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    return basis


def principal_plane(points: Floats, previous: Floats | None = None) -> Plane:
    """The plane of the first two components.

    Their signs and order are arbitrary, and would flip the picture. So, given where the same
    points were drawn before, turn or mirror the axes within the plane to match that best.
    """
    if coincide(points):
        return Plane(np.eye(points.shape[1], 2), 1.0)
    centred = points - points.mean(axis=0, dtype=np.float64)
    if points.shape[1] > _WIDE:
        basis = _leading_directions(centred)
        variances, vectors = np.linalg.eigh((within := centred @ basis).T @ within)
        vectors, total = basis @ vectors, np.square(centred).sum()
    else:
        variances, vectors = np.linalg.eigh(centred.T @ centred)
        total = variances.sum()
    axes = vectors[:, :-3:-1]
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    if previous is not None and not coincide(previous):
        left, _, right = np.linalg.svd((centred @ axes).T @ previous)  # Orthogonal Procrustes.
        axes = axes @ left @ right
    return Plane(axes, float(variances[-2:].sum() / total))


def projected_covariance(sigma: Floats, axes: Floats) -> Floats:
    """The entries xx, xy and yy of each diagonal Gaussian's covariance in the plane: (n, 3)."""
    x, y = axes.T
    covariance: Floats = np.square(sigma) @ np.stack([x * x, x * y, y * y], axis=1)
    return covariance
