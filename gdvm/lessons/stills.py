"""A still picture of a run's last frame, for a hand-in."""

from collections.abc import Sequence

import numpy as np

from gdvm.analysis.pca import principal_plane
from gdvm.analysis.separation import Floats
from gdvm.lessons import figures
from gdvm.runs.arm import Run
from gdvm.views import points

POINTS = 500
"""How many of the held-out points a lesson's pictures show."""


def flattened(mu: Floats) -> Floats:
    """The points in a plane: μ itself, or its first two principal components."""
    width = mu.shape[1]
    return mu @ (principal_plane(mu).axes if width > 2 else np.eye(width, 2))


def of_run(run: Run, last_frames: Sequence[Floats]) -> str:
    """A scatter plot of each arm's last frame, which is given in a plane."""
    held_out, pictures = points.of(run), {}
    labels = held_out.shown.y[:POINTS]
    colouring = ", by each point’s first label" if labels.ndim > 1 else ""
    for arm, xy in zip(run.arms, last_frames, strict=True):
        what = "PCA of μ" if arm.recipe.latent_dim > 2 else "μ"
        pictures[f"{arm.name}: {what}{colouring}"] = xy[:POINTS]
    first_labels = labels.argmax(axis=1) if labels.ndim > 1 else labels
    return figures.projections(pictures, first_labels, held_out.data.classes)
