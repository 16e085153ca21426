"""The linear probe that scores a VAE: the best linear map from its frozen code to the targets."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from gdvm.model.gaussian import GaussianLayer
from gdvm.model.gdvm import GDVM
from gdvm.model.losses import LOSSES

_MOST_EXAMPLES = 10_000
_CHUNK = 250
_C = 10.0  # The inverse of the L2 penalty, as in scikit-learn. It was chosen on validation data.
_ITERATIONS = 12
_SMALLEST_SPREAD = 0.01  # A dimension that varies less has collapsed, and is scaled up no further.


class Probe(NamedTuple):
    """outputs = features·weightᵀ + bias."""

    weight: Tensor
    bias: Tensor
    train_loss: float


class Probes(NamedTuple):
    on_mu: Probe
    on_z: Probe
    """Scores with z sampled need their own probe: that on μ reads dimensions that noise drowns."""


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def fit(features: Tensor, targets: Tensor, outputs: int, task: str) -> Probe:
    """Logistic regression on standardised features, or ridge regression for a zero-shot task."""
    from scipy.optimize import minimize  # It is slow to import, and only a VAE needs it.

    count, dimensions = features.shape
    mean, spread = features.mean(dim=0), features.std(dim=0, correction=0).clamp(_SMALLEST_SPREAD)
    standardised = (features - mean) / spread
    # The multi-label loss is a mean over the labels, so its penalty is one too.
    penalty = 1 / (_C * count * (outputs if task == "multilabel" else 1))
    # L-BFGS needs far fewer iterations on uncorrelated features. The minimum stays the same.
    variances, axes = torch.linalg.eigh(standardised.T @ standardised / count)
    whitening = axes / (variances.clamp(0) + 3 / count).sqrt()
    whitened = standardised @ whitening

    def task_loss(weight: Tensor, bias: Tensor) -> Tensor:
        if task != "multiclass":
            return LOSSES[task](torch.addmm(bias, whitened, weight), targets)
        # With a row for each class, the softmax is much quicker.
        return LOSSES[task](torch.addmm(bias.T, weight.T, whitened.T)[None], targets[None])

    @torch.enable_grad()
    def objective(values: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        flat = torch.tensor(values, dtype=torch.float32, requires_grad=True)
        weight, bias = flat.view(-1, outputs).split(dimensions)
        total = task_loss(weight, bias) + penalty / 2 * (whitening @ weight).square().sum()
        return total.item(), torch.autograd.grad(total, flat)[0].double().numpy()

    start, options = np.zeros((dimensions + 1) * outputs), {"maxiter": _ITERATIONS}
    with _thread_pools().limit(limits=1, user_api="blas"):  # They would fight with torch's threads.
        best = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    weight, bias = torch.tensor(best, dtype=torch.float32).view(-1, outputs).split(dimensions)
    train_loss = float(task_loss(weight, bias))
    weight = (whitening @ weight).T / spread
    return Probe(weight, bias[0] - weight @ mean, train_loss)


@torch.no_grad()
def fit_head(model: GDVM, x: Tensor, targets: Tensor, task: str) -> Probes | None:
    """Fit both probes, and make the one on μ the model's head. None if the encoder has diverged."""
    x, targets = x[:_MOST_EXAMPLES], targets[:_MOST_EXAMPLES].cpu()
    layers = [layer for layer in model.head.children() if isinstance(layer, nn.Linear)]
    outputs, device = layers[-1].out_features, layers[-1].weight.device
    model.eval()
    # On Apple's GPU the examples stay on the CPU, and the network needs their channels first.
    chunks = (c if c.device == device else c.contiguous().to(device) for c in x.split(_CHUNK))
    mu, log_var = (torch.cat(part).cpu() for part in zip(*map(model.encode, chunks), strict=True))
    model.train()
    z = GaussianLayer.sample(mu, log_var, torch.Generator().manual_seed(0))
    if not z.square().sum().isfinite():
        return None
    on_mu = fit(mu, targets, outputs, task)
    _copy_into(layers, on_mu)
    # Each ε comes with −ε, or with many dimensions the probe would learn the noise by heart.
    on_z = fit(torch.cat([z, 2 * mu - z]), torch.cat([targets, targets]), outputs, task)
    return Probes(on_mu, on_z)


def _copy_into(layers: list[nn.Linear], probe: Probe) -> None:
    """Make a head of one or two linear layers compute the probe's map."""
    layers[-1].bias.copy_(probe.bias)
    if len(layers) == 1:
        layers[0].weight.copy_(probe.weight)
        return
    first, last = layers
    left, values, right = torch.linalg.svd(probe.weight, full_matrices=False)
    rank = min(len(values), first.out_features)
    for unused in (first.weight, first.bias, last.weight):
        unused.zero_()
    first.weight[:rank].copy_(right[:rank])
    last.weight[:, :rank].copy_((left * values)[:, :rank])
