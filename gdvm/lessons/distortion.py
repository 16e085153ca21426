"""The `::: maps` experiment: project a latent space, and measure how far that distorts it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gdvm.analysis.projection import METHODS, Settings
from gdvm.analysis.separation import Floats, Labels, coincide, silhouette
from gdvm.errors import InputError
from gdvm.lessons import figures
from gdvm.lessons.quantities import UNSET
from gdvm.lessons.stills import POINTS, flattened
from gdvm.runs.arm import Arm, Run
from gdvm.runs.projections import Projection, ProjectionClient
from gdvm.runs.store import Store
from gdvm.views.points import of as points_of

_NEIGHBOURS = 10


def _nearest(points: Floats) -> Labels:
    exact = points.astype(np.float64)
    squares = np.square(exact).sum(axis=1)
    distances = squares[:, None] + squares - 2 * exact @ exact.T
    np.fill_diagonal(distances, np.inf)
    order: Labels = distances.argsort(axis=1)
    return order[:, : min(_NEIGHBOURS, len(points) - 1)]


def measure(space: str, points: Floats, latent: Floats, labels: Labels) -> dict[str, float]:
    """Measure `points`, a projection of `latent`. The keys are the names that lessons use."""
    if coincide(points):
        return {}
    classes = [points[labels == label] for label in np.unique(labels)]
    # Medians, so that a few stray points do not decide a class's size.
    sizes = [np.median(np.linalg.norm(c - np.median(c, axis=0), axis=1)) for c in classes]
    projected, original = _nearest(points), _nearest(latent)
    values = {
        "separation": silhouette(points, labels),
        "neighbours_kept": (projected[:, :, None] == original[:, None]).any(axis=2).mean(),
    }
    if min(sizes) > 0:
        values["size_ratio"] = max(sizes) / min(sizes)
    return {f"{space}.{name}": float(value) for name, value in values.items()}


class ProjectedSpace(NamedTuple):
    """The last frame of one arm, and its projections as far as they have come."""

    arm: Arm
    latent: Floats
    projections: dict[str, Projection]

    @property
    def pending(self) -> list[str]:
        return [name for name, p in self.projections.items() if not p.picture and not p.message]

    @property
    def failure(self) -> str:
        return next((p.message for p in self.projections.values() if p.message), "")

    def values(self) -> dict[str, float]:
        labels = points_of(self.arm.recipe).shown.y[:POINTS]
        values = measure("latent", self.latent, self.latent, labels)
        for kind, (picture, _, _) in self.projections.items():
            if picture and picture.kind == "map":
                values |= measure(kind, picture.xy, self.latent, labels)
        return values

    def html(self) -> str:
        name, is_wide = self.arm.name, self.latent.shape[1] > 2
        truth = f"PCA of {name}’s μ" if is_wide else f"The truth: {name}’s μ itself"
        pictures: dict[str, Floats | str] = {truth: flattened(self.latent)}
        for kind, (picture, _, message) in self.projections.items():
            caption = f"{METHODS[kind]} of the same points"
            if picture:
                pictures[f"{caption}. {picture.note}" if picture.note else caption] = picture.xy
            else:
                pictures[caption] = message or "Not computed yet."
        held_out = points_of(self.arm.recipe)
        return figures.projections(pictures, held_out.shown.y[:POINTS], held_out.data.classes)


def project(
    store: Store,
    client: ProjectionClient,
    viewer: str,
    run: Run,
    settings: Mapping[str, Any],
    kinds: Sequence[str],
) -> ProjectedSpace:
    """Request the projections without waiting. Call it again until none is pending."""
    chosen = UNSET | dict(settings)
    arm = next(arm for arm in run.arms if arm.recipe.variant == chosen["mapped"])
    if points_of(arm.recipe).shown.y.ndim != 1:
        raise InputError("Projections need one class for each point. Name another data set.")
    projections = {}
    for kind in kinds:
        wanted = Settings(kind, POINTS, chosen["perplexity"], neighbours=chosen["neighbours"])
        (projections[kind],) = client.request(f"{viewer} {kind}", [(arm, arm.steps[-1])], wanted)
    return ProjectedSpace(arm, store.frame(arm, arm.steps[-1]).mu[:POINTS], projections)
