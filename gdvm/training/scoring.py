"""Scoring a model on held-out points."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, linear

from gdvm.analysis.separation import silhouette, spread
from gdvm.model.gaussian import GaussianLayer
from gdvm.model.gdvm import GDVM
from gdvm.model.networks import fold
from gdvm.training.frames import Array, Metrics

_CHUNK = 250
_ACTIVE_VARIANCE = 0.01  # A dimension whose μ varies less than this across inputs is unused.


@torch.no_grad()
def score(model: GDVM, x: Tensor, y: Tensor) -> tuple[Metrics, Array, Array | None, Array, Array]:
    """Metrics, μ, σ and the folded head. Draws nothing from the model's generators."""
    model.eval()
    try:
        parts = zip(*(model.encode(chunk) for chunk in x.split(_CHUNK)), strict=True)
        mu, log_var = (torch.cat(part).cpu() for part in parts)
        weight, bias = (part.cpu() for part in fold(model.head, mu.shape[1], x.device))
    finally:
        model.train()

    def accuracy(z: Tensor) -> float:
        return int((linear(z, weight, bias).argmax(dim=1) == y).sum()) / len(y)

    finite = bool(mu.isfinite().all())
    metrics = {
        "accuracy": accuracy(mu),
        "loss": float(cross_entropy(linear(mu, weight, bias), y)),
        "silhouette": silhouette(mu.numpy(), y.numpy()) if finite else float("nan"),
        "spread": spread(mu.numpy()) if finite else float("nan"),
    }
    sigma = None
    if model.stochastic:
        sigma = torch.exp(0.5 * log_var).numpy()
        # The same ε in every frame, so that the curve moves only when the model does.
        z = GaussianLayer.sample(mu, log_var, torch.Generator().manual_seed(0))
        metrics |= {
            "kl": float(GaussianLayer.kl(mu, log_var).sum(dim=1).mean()),
            "sigma": float(sigma.mean()),
            "sampled_accuracy": accuracy(z),
            "active_dims": int((mu.var(dim=0) > _ACTIVE_VARIANCE).sum()),
        }
    return metrics, mu.numpy(), sigma, weight.contiguous().numpy(), bias.numpy()
