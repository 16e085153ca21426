"""Generate the two-dimensional toy problems. Each function places one point per label."""

import numpy as np
from numpy.typing import NDArray

from gdvm.data.sampling import Labels

Points = NDArray[np.float64]


def _on_circle(angle: Points) -> Points:
    return np.stack([np.cos(angle), np.sin(angle)], axis=1)


def moons(y: Labels, rng: np.random.Generator) -> Points:
    """Two interlocking half circles."""
    upper = _on_circle(rng.uniform(0, np.pi, len(y))) - [0.5, 0.25]
    return 1.3 * (upper * (1 - 2 * y)[:, None] + rng.normal(0, 0.2, (len(y), 2)))


def spirals(y: Labels, rng: np.random.Generator) -> Points:
    """Three arms, each a little over one turn long."""
    radius = rng.uniform(0.25, 2.4, len(y))
    arm = radius[:, None] * _on_circle(3 * radius + 2 * np.pi * y / 3)
    return arm + rng.normal(0, 0.11, (len(y), 2))


def blobs(y: Labels, rng: np.random.Generator) -> Points:
    """Four Gaussians that overlap, so that no classifier can be always right."""
    return 1.3 * _on_circle(np.pi * (y + 0.5) / 2) + rng.normal(0, 0.65, (len(y), 2))
