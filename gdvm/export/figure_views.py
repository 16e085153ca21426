"""Laying each arm's μ flat for an exported figure: as it is, by PCA, in a plane, or projected."""

from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gdvm.analysis.pca import principal_plane
from gdvm.analysis.projection import VIEWS
from gdvm.analysis.separation import Floats
from gdvm.errors import InputError, check_choice
from gdvm.export.figure_options import FigureOptions
from gdvm.training.frames import Frame
from gdvm.training.profile import HasProfile
from gdvm.views import class_planes, points

Arms = Mapping[str, tuple[HasProfile, Frame]]


class Flat(NamedTuple):
    xy: Floats
    """NaN for the points that the view leaves out."""
    axes: Floats | None
    """(dimensions, 2). t-SNE and UMAP have none, so they show neither σ nor the prior."""
    labels: tuple[str, str]
    """Those of the horizontal and the vertical axis."""


def _three_classes(held_out: points.Points, frames: Iterable[Frame], named: str) -> list[int]:
    """The named classes, or else the three that the arms confuse most among themselves."""
    if not (planes := class_planes.of(held_out)):
        raise InputError("The plane needs three classes, and one for each example. Choose pca.")
    names, y = held_out.data.classes, held_out.shown.y
    if named:
        scored = {names[k]: k for k in held_out.unseen.tolist()}
        chosen = [scored[check_choice("Each of classes", n, scored)] for n in named.split("~")]
        if len(chosen) != 3 or len(set(chosen)) != 3:
            raise InputError(f"classes must name three different classes; got {named!r}.")
        return chosen
    mistakes = np.zeros((len(names), len(names)))
    for frame in frames:
        np.add.at(mistakes, (y, held_out.predicted(frame)), 1)
    np.fill_diagonal(mistakes, 0)
    triples = combinations(planes.describe()["classes"], 3)
    return list(max(triples, key=lambda three: mistakes[np.ix_(three, three)].sum()))


def _plane_through(mu: Floats, members: list[np.ndarray]) -> Floats:
    """As in the Lab, the first mean lies to the left of the second, and the third above them."""
    first, *others = (mu[rows].mean(axis=0) for rows in members)
    axes, triangle = np.linalg.qr((np.array(others) - first).T)
    oriented: Floats = axes * np.where(triangle.diagonal() < 0, -1, 1)
    return oriented


def flatten(arms: Arms, options: FigureOptions, projected: Mapping[str, Floats]) -> dict[str, Flat]:
    """`projected` has the arms' t-SNE or UMAP. An arm that lacks one is shown by PCA."""
    flat = {}
    for name, (origin, frame) in arms.items():
        mu, has_prior, held_out = frame.mu, origin.profile.has_prior, points.of(origin)
        latent = "μ" if has_prior else "features"
        space = f"{mu.shape[1]}-D {latent}"
        if mu.shape[1] <= 2:
            axes: Floats = np.eye(mu.shape[1], 2)
            labels = ("μ₁", "μ₂") if has_prior else ("feature 1", "feature 2")
            flat[name] = Flat(mu @ axes, axes, labels if mu.shape[1] == 2 else (latent, ""))
        elif name in projected:
            flat[name] = Flat(projected[name], None, (f"{VIEWS[options.view]} of {space}", ""))
        elif options.view == "plane":
            alike = (its_frame for of, its_frame in arms.values() if points.of(of) is held_out)
            classes = _three_classes(held_out, alike, options.classes)
            members = [held_out.shown.y == k for k in classes]
            axes = _plane_through(mu, members)
            xy = np.where(np.any(members, axis=0)[:, None], mu @ axes, np.nan)
            flat[name] = Flat(xy, axes, (f"{space}, plane through the means", ""))
        else:
            axes, share = principal_plane(mu)
            flat[name] = Flat(mu @ axes, axes, (f"PCA of {space}: {share:.0%} of the variance", ""))
    return flat
