"""What a trained classifier is judged by besides its accuracy."""

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn.functional import avg_pool2d, cross_entropy

from gdvm import GDVM
from gdvm.analysis.predictions import calibration
from gdvm.analysis.separation import silhouette

_BINS = 15


def corrupted(x: Tensor) -> dict[str, Tensor]:
    """Three corruptions that no recipe trains on, the same for every model."""
    noise = torch.randn(x.shape, generator=torch.Generator().manual_seed(0)).to(x.device)
    striped = x.clone()
    striped[:, :, 3::7] = 1
    return {
        "noise": (x + 0.5 * x.std() * noise).clamp(0, 1),
        "blur": avg_pool2d(x, 3, 1, 1, count_include_pad=False),
        "stripes": striped,
    }


@torch.no_grad()
def _outputs(model: GDVM, x: Tensor) -> tuple[Tensor, Tensor]:
    mu = torch.cat([model.eval().encode(chunk)[0] for chunk in x.split(500)])
    return mu.cpu(), model.head(mu).cpu()


def accuracy(model: GDVM, x: Tensor, y: Tensor) -> float:
    return float((_outputs(model, x)[1].argmax(dim=1) == y).float().mean())


def measure(model: GDVM, x: Tensor, y: Tensor, unfamiliar: Tensor | None) -> dict[str, float]:
    """Score the model. `unfamiliar` inputs have no class, and should get less confidence."""
    mu, logits = _outputs(model, x)
    metrics = {
        "accuracy": float((logits.argmax(dim=1) == y).float().mean()),
        "log-loss": float(cross_entropy(logits, y)),
        "calibration": calibration(logits.softmax(dim=1).numpy(), y.numpy(), _BINS).error,
        "separation": silhouette(mu[:2000].numpy(), y[:2000].numpy()),
    }
    if x.ndim == 4:
        metrics |= {name: accuracy(model, bad, y) for name, bad in corrupted(x).items()}
    if unfamiliar is not None:
        both = torch.cat([logits, _outputs(model, unfamiliar)[1]]).double()
        known = torch.arange(len(both)) < len(logits)
        metrics["strangers"] = float(roc_auc_score(known, both.log_softmax(dim=1).amax(dim=1)))
    return metrics
