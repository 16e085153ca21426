"""Replace any classifier's last linear layer with a Gaussian layer and a head."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from gdvm.errors import InputError, check_choice, check_number, check_whole
from gdvm.model import output_layers
from gdvm.model.gaussian import GaussianLayer


class GaussianHead(nn.Module):
    """features → N(μ, σ²) → z → outputs, with z = μ in evaluation mode.

    It keeps the KL of its last batch for `kl_loss`. `beta` may be changed between steps.
    """

    def __init__(self, gaussian: GaussianLayer, outputs: int, beta: float) -> None:
        super().__init__()
        self.gaussian = gaussian
        self.head = nn.Linear(gaussian.mu.out_features, outputs)
        self.beta = check_number("beta", beta, 0, 1e6)
        self.kl: Tensor | None = None
        """In nats per example and dimension."""

    def forward(self, features: Tensor) -> Tensor:
        mu, log_var = self.gaussian(features)
        dtype = torch.promote_types(mu.dtype, torch.float32)  # KL overflows in half precision.
        self.kl = self.gaussian.kl(mu.to(dtype), log_var.to(dtype)).mean()
        z = self.gaussian.sample(mu, log_var).to(mu.dtype) if self.training else mu
        outputs: Tensor = self.head(z)
        return outputs

    def __getstate__(self) -> dict[str, Any]:
        """A tensor that is part of a graph cannot be copied."""
        return {**super().__getstate__(), "kl": None}


def _last(model: nn.Module, linears: dict[str, nn.Linear]) -> str:
    """Name the one linear layer that gives the network's output, or raise if several may."""
    names = output_layers.traced(model) or output_layers.by_width(linears)
    if len(names) > 1:
        raise InputError(
            f"Either {' or '.join(map(repr, names))} may be the layer that gives the classes’ "
            "scores. Name it with layer=."
        )
    if names[0] not in linears:
        raise InputError(
            f"The scores come from {names[0]!r}, which is not an nn.Linear. "
            "Name one with layer=, or wrap the network in gdvm.GDVM."
        )
    return names[0]


def with_gaussian_layer(
    model: nn.Module,
    latent_dim: int = 16,
    beta: float = 0.3,
    *,
    layer: str | None = None,
    initial_log_var: float = 0.0,
) -> nn.Module:
    """A copy of the classifier whose last `nn.Linear` has become a Gaussian layer and a head.

    The trunk keeps its trained weights, and `forward` stays the classifier's own. `layer` names
    the linear layer, which a network with several heads needs. Make the optimiser afterwards, and
    add `kl_loss(copy)` to the loss. `initial_log_var` is the Gaussian layer's.
    """
    if any(isinstance(module, GaussianLayer) for module in model.modules()):
        raise InputError("This network has a Gaussian layer already. Pass the plain one.")
    linears = {key: part for key, part in model.named_modules() if isinstance(part, nn.Linear)}
    if not linears:
        raise InputError("This network has no nn.Linear to replace. Wrap it in gdvm.GDVM instead.")
    name = _last(model, linears) if layer is None else check_choice("layer", layer, linears)
    old = linears[name]
    if not old.in_features:
        raise InputError(f"The layer {name!r} is lazy. Run one batch through the network first.")
    latent_dim = check_whole("latent_dim", latent_dim, 1, 2**31)
    with torch.device("cpu"):  # The same seed gives the same weights under any default device.
        gaussian = GaussianLayer(old.in_features, latent_dim, initial_log_var=initial_log_var)
        new = GaussianHead(gaussian, old.out_features, beta)
    # Wherever the network refers to the old layer, its copy refers to the new one.
    return deepcopy(model, {id(old): new.to(old.weight).train(old.training)})


def kl_loss(model: nn.Module) -> Tensor:
    """β·KL of the last batch, for a network from `with_gaussian_layer`. Add it to the loss.

    As in `GDVM`, KL is averaged over the batch and the latent dimensions.
    """
    head = next((part for part in model.modules() if isinstance(part, GaussianHead)), None)
    if head is None:
        raise InputError(
            "kl_loss needs the network that gdvm.with_gaussian_layer returned. "
            "For a gdvm.GDVM, use model.loss(x, y).total."
        )
    if head.kl is None:
        raise InputError("No batch has passed the Gaussian layer. Call kl_loss after model(x).")
    return head.beta * head.kl
