"""The whole method: x → trunk → N(μ, σ²) → z → head."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gdvm.errors import InputError, check_choice, check_number, check_whole
from gdvm.model.gaussian import GaussianLayer


class Loss(NamedTuple):
    total: Tensor
    """task + β·KL: the one to minimise."""
    task: Tensor
    kl: Tensor
    """In nats per example, summed over the latent dimensions."""


def _softmax(outputs: Tensor) -> Tensor:
    return outputs.softmax(dim=-1)


class GDVM(nn.Module):
    """A Gaussian layer between any trunk and any head.

    The trunk maps x to (batch, features); the head predicts from (batch, latent_dim).
    Two switches give the paper's three variants:

        CNN    stochastic=False          z = μ, and β is not used
        GSNN   stochastic=True, beta=0   z = μ + ε·σ
        GDVM   stochastic=True, beta>0   z = μ + ε·σ, and the loss gains β·KL

    With `pull=True`, a model without noise keeps KL's pull on μ: its loss gains β·½‖μ‖².

    `beta` may be changed between steps. `generator` supplies ε; by default torch's own does.
    `latent_relu` is the Gaussian layer's `relu`. σ starts near 1, or near 0.05 with
    `initial_log_var=-6`, which suits a loss that is too small to shrink σ quickly.
    """

    pull = False  # For a model that was pickled before it had this switch.

    def __init__(
        self,
        trunk: nn.Module,
        head: nn.Module,
        *,
        features: int,
        latent_dim: int,
        beta: float = 0.3,
        stochastic: bool = True,
        kl_reduction: Literal["mean", "sum"] = "mean",
        generator: torch.Generator | None = None,
        latent_relu: str = "none",
        pull: bool = False,
        initial_log_var: float = 0.0,
    ) -> None:
        super().__init__()
        self.trunk = trunk
        self.gaussian = GaussianLayer(
            check_whole("features", features, 1, 2**31),
            check_whole("latent_dim", latent_dim, 1, 2**31),
            latent_relu,
            initial_log_var,
        )
        self.head = head
        self.beta: float | Tensor = check_number("beta", beta, 0, 1e6)
        self.stochastic, self.pull = stochastic, pull
        self.kl_reduction = check_choice("kl_reduction", kl_reduction, ("mean", "sum"))
        self.generator = generator

    def encode(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """μ(x) and log σ²(x), each (batch, latent_dim)."""
        features, expected = self.trunk(x), self.gaussian.mu.in_features
        if features.shape[1:] != (expected,):
            raise InputError(
                f"The trunk gave shape {tuple(features.shape)}, not (batch, {expected}). "
                "End it with nn.Flatten() and pass its width as `features`."
            )
        mu, log_var = self.gaussian(features)
        return mu, log_var

    def _decode(self, mu: Tensor, log_var: Tensor, *, draw: bool) -> Tensor:
        z = self.gaussian.sample(mu, log_var, self.generator) if draw and self.stochastic else mu
        outputs: Tensor = self.head(z)
        return outputs

    def forward(self, x: Tensor) -> Tensor:
        """The head's outputs: at a draw of z in training mode, at μ in evaluation mode."""
        return self._decode(*self.encode(x), draw=self.training)

    def loss(
        self, x: Tensor, y: Tensor, task: Callable[[Tensor, Tensor], Tensor] = cross_entropy
    ) -> Loss:
        """task(head(z), y) + β·KL, averaged over the batch."""
        mu, log_var = self.encode(x)
        task_loss = task(self._decode(mu, log_var, draw=self.training), y)
        if not self.stochastic:
            if not self.pull:
                return Loss(task_loss, task_loss, torch.zeros_like(task_loss))
            log_var = torch.zeros_like(log_var)  # At σ = 1, all that is left of KL is ½μ².
        kl = self.gaussian.kl(mu, log_var).sum(dim=1).mean()
        weight = self.beta / mu.shape[1] if self.kl_reduction == "mean" else self.beta
        return Loss(task_loss + weight * kl, task_loss, kl)

    @torch.no_grad()
    def predict(
        self, x: Tensor, draws: int = 0, link: Callable[[Tensor], Tensor] = _softmax
    ) -> Tensor:
        """link(head(μ)), or its mean over `draws` draws of z. Dropout is off either way."""
        check_whole("draws", draws, 0, 10**6)
        modes = {module: module.training for module in self.modules()}
        self.eval()
        try:
            mu, log_var = self.encode(x)
            total = link(self._decode(mu, log_var, draw=draws > 0))
            for _ in range(draws - 1):
                total = total + link(self._decode(mu, log_var, draw=True))
            return total / max(draws, 1)
        finally:
            for module, training in modes.items():
                module.training = training
