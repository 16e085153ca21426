"""The model, x → trunk → N(μ, σ²) → z → head, and the methods that train it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from gdvm.errors import InputError, check_choice, check_number, check_whole
from gdvm.model.gaussian import GaussianLayer

TaskLoss = Callable[[Tensor, Tensor], Tensor]
"""Takes the head's outputs and the targets, and returns the mean loss of the batch."""


class Shapes(NamedTuple):
    """The sizes that a method needs to make weights of its own."""

    inputs: tuple[int, ...]
    """One input's shape: (channels, height, width) or (features,)."""
    latent_dim: int
    classes: int
    """The head's outputs: one for each class, label or attribute."""


class Method(nn.Module):
    """A way to train the model: a loss, and any weights that only this loss needs.

    A method is a submodule of its model, so its weights are trained and saved with the rest.
    An arm can set each argument of `__init__` after `shapes`, as in CentreLoss:weight=0.3.
    """

    stochastic = False
    """Whether training samples z = μ + ε·σ. Otherwise z = μ, and σ is neither trained nor shown."""

    def __init__(self, shapes: Shapes | None = None) -> None:
        super().__init__()

    def loss(self, model: "GDVM", x: Tensor, y: Tensor) -> Tensor:
        """The number to minimise on this batch."""
        raise NotImplementedError


class CNNMethod(Method):
    """The plain classifier, with no noise and no KL."""

    def loss(self, model: "GDVM", x: Tensor, y: Tensor) -> Tensor:
        mu, _ = model.encode(x)
        return model.task_loss(model.head(mu), y)


class GSNNMethod(Method):
    """Noise without KL, so nothing stops σ from shrinking."""

    stochastic = True

    def loss(self, model: "GDVM", x: Tensor, y: Tensor) -> Tensor:
        mu, log_var = model.encode(x)
        z = model.sample(mu, log_var)
        return model.task_loss(model.head(z), y)


class PullMethod(Method):
    """KL without noise. With σ fixed at 1, all that is left of KL is ½‖μ‖²."""

    def loss(self, model: "GDVM", x: Tensor, y: Tensor) -> Tensor:
        mu, _ = model.encode(x)
        log_var = torch.zeros_like(mu)
        return model.task_loss(model.head(mu), y) + model.kl_weight * model.kl(mu, log_var)


class GDVMMethod(Method):
    """Noise and KL: task(head(μ + ε·σ), y) + β·KL."""

    stochastic = True

    def loss(self, model: "GDVM", x: Tensor, y: Tensor) -> Tensor:
        mu, log_var = model.encode(x)
        z = model.sample(mu, log_var)
        return model.task_loss(model.head(z), y) + model.kl_weight * model.kl(mu, log_var)


class Loss(NamedTuple):
    total: Tensor
    """The loss to minimise, which the method returned."""
    task: Tensor
    """What `GDVM.task_loss` gave the method, or the total unless it was called exactly once."""
    kl: Tensor
    """What `GDVM.kl` gave the method, or zero if it was not called."""


class _Batch(NamedTuple):
    """The task's loss function, and the terms that a method has asked for in this batch."""

    task: TaskLoss
    task_losses: list[Tensor]
    kls: list[Tensor]


def _softmax(outputs: Tensor) -> Tensor:
    return outputs.softmax(dim=-1)


class GDVM(nn.Module):
    """A Gaussian layer between any trunk and any head.

    The trunk maps x to (batch, features); the head predicts from (batch, latent_dim).
    `method` decides the loss. If it is left out, these arguments choose one:

        CNN    stochastic=False              z = μ, and β is not used
        Pull   stochastic=False, pull=True   z = μ, and the loss gains β·½‖μ‖²
        GSNN   beta=0                        z = μ + ε·σ
        GDVM   beta>0                        z = μ + ε·σ, and the loss gains β·KL

    `beta` may be changed between steps. `generator` supplies ε; by default torch's own does.
    `latent_relu` is the Gaussian layer's `relu`. σ starts near 1, or near 0.05 with
    `initial_log_var=-6`, which suits a loss that is too small to shrink σ quickly.
    """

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
        method: Method | None = None,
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
        self.kl_reduction = check_choice("kl_reduction", kl_reduction, ("mean", "sum"))
        self.generator = generator
        if method is None:
            # At β = 0, GDVMMethod trains as a GSNN does, and β can still be raised later.
            method = GDVMMethod() if stochastic else PullMethod() if pull else CNNMethod()
        elif pull or not stochastic:
            raise InputError("Give either `method`, or `stochastic` and `pull`, but not both.")
        self.method = method
        self._batch: _Batch | None = None

    @property
    def stochastic(self) -> bool:
        return self.method.stochastic

    @property
    def kl_weight(self) -> float | Tensor:
        """The weight of one nat in the loss: β ÷ latent_dim, or β if KL is summed."""
        latent_dim = self.gaussian.mu.out_features
        return self.beta / latent_dim if self.kl_reduction == "mean" else self.beta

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

    def sample(self, mu: Tensor, log_var: Tensor) -> Tensor:
        """z = μ + ε·σ in training mode, and μ in evaluation mode."""
        return self.gaussian.sample(mu, log_var, self.generator) if self.training else mu

    def kl(self, mu: Tensor, log_var: Tensor) -> Tensor:
        """KL to the prior in nats, summed over the dimensions and averaged over the batch."""
        kl = self.gaussian.kl(mu, log_var).sum(dim=1).mean()
        if self._batch:
            self._batch.kls.append(kl)
        return kl

    def task_loss(self, outputs: Tensor, y: Tensor) -> Tensor:
        """The `task` that `loss` was given, on the head's outputs. By default, cross-entropy."""
        if not self._batch:
            return cross_entropy(outputs, y)
        self._batch.task_losses.append(self._batch.task(outputs, y))
        return self._batch.task_losses[-1]

    def _decode(self, mu: Tensor, log_var: Tensor, *, sample: bool) -> Tensor:
        z = self.gaussian.sample(mu, log_var, self.generator) if sample and self.stochastic else mu
        outputs: Tensor = self.head(z)
        return outputs

    def forward(self, x: Tensor) -> Tensor:
        """The head's outputs: at a sample of z in training mode, and at μ in evaluation mode."""
        return self._decode(*self.encode(x), sample=self.training)

    def loss(self, x: Tensor, y: Tensor, task: TaskLoss = cross_entropy) -> Loss:
        """The method's loss on a batch. For a GDVM it is task(head(z), y) + β·KL."""
        self._batch = batch = _Batch(task, [], [])
        try:
            total = self.method.loss(self, x, y)
        finally:
            self._batch = None
        if not isinstance(total, Tensor):
            raise InputError(f"A method's loss must return a tensor; got {total!r:.40}.")
        task_loss = batch.task_losses[0] if len(batch.task_losses) == 1 else total
        return Loss(total, task_loss, batch.kls[-1] if batch.kls else torch.zeros_like(total))

    @torch.no_grad()
    def predict(
        self, x: Tensor, draws: int = 0, link: Callable[[Tensor], Tensor] = _softmax
    ) -> Tensor:
        """link(head(μ)), or its mean over `draws` samples of z. Dropout is off either way."""
        check_whole("draws", draws, 0, 10**6)
        modes = {module: module.training for module in self.modules()}
        self.eval()
        try:
            mu, log_var = self.encode(x)
            total = link(self._decode(mu, log_var, sample=draws > 0))
            for _ in range(draws - 1):
                total = total + link(self._decode(mu, log_var, sample=True))
            return total / max(draws, 1)
        finally:
            for module, training in modes.items():
                module.training = training
