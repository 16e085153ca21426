"""Project a latent space to two dimensions, with a plainer picture where t-SNE would mislead."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gdvm.analysis.pca import principal_plane
from gdvm.analysis.separation import Floats, Labels, coincide, spread
from gdvm.spec.setting import SEEDS, declared, setting

METHODS = {"tsne": "t-SNE", "umap": "UMAP", "pca": "PCA"}
VIEWS = {"plane": "Plane", **METHODS}
"""What the live view offers above two dimensions. The plane passes through three classes' means."""
DEFAULT_VIEW = "plane"  # It keeps true distances, so separation shows in it.
OWN_SETTINGS: dict[str, tuple[str, ...]] = {
    "tsne": ("perplexity", "iterations", "seed"),
    "umap": ("neighbours", "min_dist", "seed"),
    "pca": (),
}
FEWEST_FOR_NEIGHBOURS = 20


@dataclass(frozen=True)
class Settings:
    method: str = setting("tsne", "Projection", "How μ is laid out flat.", choices=METHODS)
    points: int = setting(
        1000,
        "Points",
        "Held-out points to project.",
        stops=(10, 20, 50, 100, 200, 500, 1000),
        limits=(1, 10_000),
    )
    perplexity: float = setting(
        30.0,
        "Perplexity",
        "Roughly, neighbours per point.",
        stops=(2.0, 5.0, 10.0, 20.0, 30.0, 50.0, 100.0, 200.0),
        limits=(1, 10_000),
    )
    iterations: int = setting(
        500,
        "Iterations",
        "Too few leave clusters unformed.",
        stops=(25, 50, 100, 250, 500, 1000),
        limits=(1, 5000),
    )
    neighbours: int = setting(
        15,
        "Neighbours",
        "Few show detail, many the whole.",
        stops=(2, 5, 10, 15, 30, 50, 100, 200),
        limits=(2, 10_000),
    )
    min_dist: float = setting(
        0.1,
        "Minimum distance",
        "How tightly points may pack.",
        stops=(0.0, 0.05, 0.1, 0.25, 0.5, 0.8, 1.0),
        limits=(0, 1),
    )
    seed: int = setting(0, "Seed", "Trust only what other seeds repeat.", limits=SEEDS)

    def __post_init__(self) -> None:
        for name, declaration in SETTINGS.items():
            declaration.check(name, getattr(self, name))

    def essential(self) -> Self:
        """These settings, with those that only other projections use reset to their defaults."""
        used = OWN_SETTINGS[self.method]
        return type(self)(self.method, self.points, **{name: getattr(self, name) for name in used})


SETTINGS = declared(Settings)


class Picture(NamedTuple):
    kind: str
    """"plane": true distances. "strip": one dimension, in x. "map": t-SNE or UMAP.

    "draft": a t-SNE or UMAP that is still moving.
    """
    xy: Floats
    note: str = ""


Report = Callable[[float, Floats | None], None]
"""Takes the share that is done, and the points so far if the projection has any to show."""
Embed = Callable[[Floats, Settings, Report], tuple[Floats, str]]


def distinct(mu: Floats) -> tuple[Floats, Labels, Labels]:
    """The distinct points at unit spread, the first row at each, and each row's point.

    Neighbour methods tear copies of a point apart, so each is embedded once and shared.
    """
    unit = (mu - mu.mean(axis=0, dtype=np.float64)) / spread(mu)
    _, first, places = np.unique(
        unit.round(5) + 0.0, axis=0, return_index=True, return_inverse=True
    )
    return unit[first], first, places.ravel()


def project(
    mu: Floats, settings: Settings, embed: Embed, report: Report, *, collapsed: bool = False
) -> Picture:
    """Picture the first `settings.points` rows. `embed` runs only where it would not mislead."""
    mu, name = mu[: settings.points], METHODS[settings.method]
    if collapsed or coincide(mu):
        why = "The latent has collapsed" if collapsed else "All these points are identical"
        risk = "" if name == "PCA" else f"; {name} would blow up what is left into false clusters"
        return _plain(mu, f"{why}, so μ is drawn at true scale{risk}.")
    if mu.shape[1] == 1:
        return _plain(mu, "One dimension needs no projection: this is μ, in a strip per class.")
    if settings.method == "pca":
        return _plain(mu, "")
    points, first, places = distinct(mu)
    if len(first) < FEWEST_FOR_NEIGHBOURS:
        return _plain(
            mu,
            f"{name} would invent clusters among only {len(first)} distinct points "
            f"(it needs {FEWEST_FOR_NEIGHBOURS}).",
        )

    def for_each_point(done: float, draft: Floats | None) -> None:
        report(done, None if draft is None else draft[places])

    xy, note = embed(points, settings, for_each_point)
    return Picture("map", xy[places], note)


def _plain(mu: Floats, why: str) -> Picture:
    if mu.shape[1] == 1:
        return Picture("strip", np.hstack([mu, np.zeros_like(mu)]), why)
    if mu.shape[1] == 2:
        return Picture("plane", mu, f"{why} This is μ itself, in its two dimensions.".strip())
    plane = principal_plane(mu)
    what = "" if coincide(mu) else f"This PCA shows {plane.share:.0%} of μ’s variance."
    return Picture("plane", mu @ plane.axes, f"{why} {what}".strip())
