"""Scoring a model on held-out points."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import linear

from gdvm.analysis import information
from gdvm.analysis.input_plane import SIDE
from gdvm.analysis.metrics import Gaussian, measure
from gdvm.analysis.tasks import Task, ZeroShot
from gdvm.model.gaussian import GaussianLayer
from gdvm.model.gdvm import GDVM
from gdvm.model.layers import UnitReLU
from gdvm.model.losses import LOSSES
from gdvm.model.networks import fold
from gdvm.model.vae import VAEMethod
from gdvm.training.examples import SHOWN
from gdvm.training.frames import Array, Metrics
from gdvm.training.linear_probe import Probe

_CHUNK = 250


@torch.no_grad()
def score(
    model: GDVM, task: Task, x: Tensor, y: NDArray[Any], probe_on_z: Probe | None = None
) -> tuple[Metrics, Array, Array | None, Array, Array]:
    """Metrics, μ, σ and the folded head. The model's generators are left as they are.

    `probe_on_z` takes the head's place in the scores with z sampled.
    """
    model.eval()
    try:
        parts = zip(*(model.encode(chunk) for chunk in x.split(_CHUNK)), strict=True)
        mu, log_var = (torch.cat(part).cpu() for part in parts)
        weight, bias = (part.cpu() for part in fold(model.head, mu.shape[1], x.device))
    finally:
        model.train()
    shown_mu = mu[:SHOWN].numpy()
    shown_sigma = torch.exp(0.5 * log_var[:SHOWN]).numpy() if model.stochastic else None
    of_vae = _reconstruction(model, x, mu, log_var)
    head_on_z = (probe_on_z.weight, probe_on_z.bias) if probe_on_z else (weight, bias)
    if probe_on_z and shown_sigma is not None and task.name == "multiclass":
        of_vae["distortion"] = information.distortion(
            shown_mu, shown_sigma, probe_on_z.weight.numpy(), probe_on_z.bias.numpy(), y[:SHOWN]
        )
    graded = torch.tensor(task.graded(y))
    mu, log_var, y = mu[graded], log_var[graded], y[graded.numpy()]

    outputs, gaussian = linear(mu, weight, bias), None
    is_rectified = isinstance(task, ZeroShot) and task.rectified
    targets = torch.tensor(task.targets(y))
    loss = LOSSES[task.name](UnitReLU()(outputs) if is_rectified else outputs, targets)
    if model.stochastic:
        # The same ε in every frame, so that the curve moves only when the model does.
        z = GaussianLayer.sample(mu, log_var, torch.Generator().manual_seed(0))
        kl = GaussianLayer.kl(mu, log_var).sum(dim=1).mean()
        sigma, sampled_outputs = torch.exp(0.5 * log_var), linear(z, *head_on_z)
        gaussian = Gaussian(sigma.numpy(), float(kl), sampled_outputs.numpy())
    metrics = measure(task, y, mu.numpy(), outputs.numpy(), float(loss), gaussian)
    return metrics | of_vae, shown_mu, shown_sigma, weight.contiguous().numpy(), bias.numpy()


def _reconstruction(model: GDVM, x: Tensor, mu: Tensor, log_var: Tensor) -> Metrics:
    """A VAE's −log p(x|z) with z sampled. With the KL, it makes the negative ELBO."""
    if not isinstance(model.method, VAEMethod):
        return {}
    z = GaussianLayer.sample(mu, log_var, torch.Generator().manual_seed(0)).to(x.device)
    chunks = zip(z.split(_CHUNK), x.split(_CHUNK), strict=True)
    total = sum(float(model.method.decoder.error(z, x)) * len(x) for z, x in chunks)
    return {"reconstruction": total / len(x)}


def input_regions(model: GDVM, grid: Tensor) -> NDArray[np.uint16]:
    """The class that the model predicts at each point of `input_plane.grid`: (SIDE, SIDE)."""
    logits = model.predict(grid, link=lambda outputs: outputs).cpu().numpy()
    classes: NDArray[np.uint16] = logits.argmax(axis=1).astype(np.uint16)
    return classes.reshape(SIDE, SIDE)
