"""The exercise z = μ + ε·σ.

The noise may come from any generator, so it is judged by its distribution. With these sizes and
bounds, a right function fails less often than once in a billion checks.
"""

import math

import torch
from torch import Tensor

from gdvm.homework.calls import Function, MistakeError, call, check_gradient, gaussians, gradients

_EXAMPLES, _LATENT_DIM = 40_000, 5
_STANDARD_ERRORS = 7
_LARGEST_GAP = 0.008  # Between 200,000 normal values' distribution function and the true one.


def check(function: Function) -> None:
    for shape in ((6, 3), (1, 2), (4, 1)):
        z = call(function, *gaussians(*shape))
        if z.shape != shape:
            raise MistakeError(
                f"z must have the shape of μ, which is {shape} here, but it has {tuple(z.shape)}."
            )
    _check_noise(function)
    mu, log_var = gaussians(_EXAMPLES, _LATENT_DIM)
    z = call(function, mu, log_var)
    _check_mean_and_scale(z.detach(), mu.detach(), log_var.detach())
    advice = (
        "Sampling has no gradient, so sample ε first and compute z from it. "
        "With torch.distributions, that is `rsample`, not `sample`."
    )
    in_mu, in_log_var = gradients(z, [mu, log_var])
    check_gradient("μ", in_mu, torch.ones_like(mu), advice)
    check_gradient("log_var", in_log_var, 0.5 * (z - mu).detach(), advice)


def _check_noise(function: Function) -> None:
    """All entries get the same Gaussian here, so a wrong σ cannot look like wrong noise."""
    ones = torch.ones(_EXAMPLES, _LATENT_DIM, dtype=torch.float32)
    z, z_again = (call(function, ones, 1.5 * ones).detach() for _ in range(2))
    advice = "Every entry needs its own ε, as from `torch.randn_like(mu)`."
    if z.std() < 1e-6:
        if torch.equal(z, z_again):
            raise MistakeError("z has no noise: it is the same at every call. Add ε·σ.")
        raise MistakeError(f"All entries share one ε. {advice}")
    if len(z[:, 0].unique()) < _EXAMPLES / 2 and torch.equal(z[0], z[1]):
        raise MistakeError(f"The examples of a batch share their noise. {advice}")
    if _are_correlated(z):
        raise MistakeError(f"The dimensions of z share their noise. {advice}")
    if _are_correlated(torch.stack([z.flatten(), z_again.flatten()], dim=1)):
        raise MistakeError("Two calls share their noise. Do not set a seed inside the function.")
    if not _is_standard_normal((z - z.mean()) / z.std()):
        raise MistakeError(
            "The noise is not normal. `torch.randn` samples from N(0, 1), and `torch.rand` "
            "samples uniformly from 0 to 1."
        )


def _check_mean_and_scale(z: Tensor, mu: Tensor, log_var: Tensor) -> None:
    sigma = (0.5 * log_var).exp()
    if _is_standard_normal((z - mu) / sigma):
        return
    scales = {
        "σ², the variance": sigma**2,
        "σ⁴": sigma**4,
        "√σ": sigma.sqrt(),
        "1/σ": 1 / sigma,
        "½σ²": sigma**2 / 2,
        "log σ²": log_var,
        "log σ": log_var / 2,
        "1": torch.ones_like(sigma),
    }
    for name, scale in scales.items():
        if _is_standard_normal(((z - mu) / scale).nan_to_num(0, 0, 0)):
            raise MistakeError(
                f"ε is multiplied by {name}. Multiply it by σ. `log_var` is log σ², "
                "so σ = exp(½·log_var)."
            )
    for name, mean in {"0": 0 * mu, "−μ": -mu, "μ·σ": mu * sigma}.items():
        if _is_standard_normal((z - mean) / sigma):
            raise MistakeError(f"The mean of z is {name}, not μ. Scale ε by σ, and then add μ.")
    eps = (z - mu) / sigma
    raise MistakeError(
        f"(z − μ)/σ must follow N(0, 1) for every μ and σ, and it does not. Its mean is "
        f"{eps.mean():.2f}, and its standard deviation is {eps.std():.2f}."
    )


def _are_correlated(columns: Tensor) -> bool:
    correlations = columns.T.corrcoef().triu(diagonal=1)
    return bool(correlations.abs().max() > _STANDARD_ERRORS / math.sqrt(len(columns)))


def _is_standard_normal(values: Tensor) -> bool:
    """The Kolmogorov–Smirnov test, and a test of the variance, which sees a small factor sooner."""
    count = values.numel()
    gaps = torch.special.ndtr(values.flatten().sort().values) - torch.arange(count) / count
    variance_error = abs(values.square().mean() - 1) / math.sqrt(2 / count)
    return bool(gaps.abs().max() < _LARGEST_GAP and variance_error < _STANDARD_ERRORS)
