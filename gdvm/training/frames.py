"""Snapshots of a model on held-out points, and when they are taken."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gdvm.training.recipe import Recipe

Array = NDArray[np.float32]
Metrics = dict[str, float]

# (up to epoch, epochs between frames): dense while the points move fast, sparse afterwards.
_SPACING = ((1, 0.2), (3, 0.5), (12, 1), (60, 2), (200, 5), (500, 10), (10**9, 50))


@dataclass(frozen=True, eq=False)
class Frame:
    step: int
    epoch: float
    metrics: Metrics
    mu: Array
    """(points, latent_dim)"""
    sigma: Array | None
    """(points, latent_dim), or None for a method without noise."""
    weight: Array
    """With `bias`, the head as one map: outputs = z·weightᵀ + bias."""
    bias: Array
    given_outputs: Array | None = None
    """A watched network's outputs. If no linear map gives them from μ, `weight` has no rows."""
    input_regions: NDArray[np.uint16] | None = None
    """With two inputs: the class predicted in each cell of `analysis.input_plane.grid`."""

    @property
    def has_head(self) -> bool:
        return len(self.weight) > 0

    @property
    def outputs(self) -> Array:
        if self.given_outputs is not None:
            return self.given_outputs
        return self.mu @ self.weight.T + self.bias


def frame_steps(recipe: Recipe) -> list[int]:
    """The steps at which frames are taken, from 0 to the last.

    Apart from the last, they do not depend on the number of epochs, so a longer run
    begins with the frames of a shorter one.
    """
    if recipe.frames_at:
        epochs = {0, recipe.epochs, *(at for at in recipe.frames_at if at < recipe.epochs)}
        return [epoch * recipe.steps_per_epoch for epoch in sorted(epochs)]
    steps, epoch = {recipe.total_steps}, 0.0
    while epoch < recipe.epochs:
        steps.add(round(epoch * recipe.steps_per_epoch))
        epoch = round(epoch + next(gap for until, gap in _SPACING if epoch < until), 1)
    return sorted(steps)
