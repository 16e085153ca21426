"""Encoding many new inputs for a probe, and the axes that put them into the Lab's panels."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gdvm.analysis.separation import Floats
from gdvm.model.gaussian import GaussianLayer
from gdvm.model.gdvm import GDVM
from gdvm.model.networks import fold
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.training import build
from gdvm.training.devices import Device
from gdvm.views import class_planes, points
from gdvm.views.feed import Feed

_CHUNK = 125


class Encoded(NamedTuple):
    mu: Floats
    outputs: Floats
    """Those of the folded head at μ, which a task decides by."""
    kl: Floats
    """In nats. A model without noise is given σ = 1, which leaves ½‖μ‖²."""


class ViewAxes(NamedTuple):
    plane: Floats
    """(dimensions, 2): the axes of μ, or of its PCA."""
    span: Floats | None
    """(dimensions, rank): the span of the class means, if the Lab offers planes through them."""


def as_tensor(x: NDArray[Any]) -> Tensor:
    return build.inputs(x, Device("cpu", "float32"))


@torch.no_grad()
def encode(model: GDVM, x: Tensor) -> Encoded:
    parts = zip(*(model.encode(chunk) for chunk in x.split(_CHUNK)), strict=True)
    mu, log_var = (torch.cat(part) for part in parts)
    weight, bias = fold(model.head, mu.shape[1], x.device)
    kl = GaussianLayer.kl(mu, log_var if model.stochastic else torch.zeros_like(mu)).sum(dim=1)
    return Encoded(mu.numpy(), (mu @ weight.T + bias).numpy(), kl.numpy())


def view_axes(store: Store, arm: Arm) -> ViewAxes:
    """The axes of the arm's last frame."""
    if arm.recipe.latent_dim <= 2:
        return ViewAxes(np.eye(arm.recipe.latent_dim, 2), None)
    planes = class_planes.of(points.of(arm))
    span = planes.basis(store.frame(arm, arm.steps[-1]).mu) if planes else None
    return ViewAxes(Feed(store).last_axes(arm), span)
