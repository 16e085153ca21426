"""The exercise KL(N(μ, σ²) ‖ N(0, I)) = ½ Σ (σ² + μ² − 1 − log σ²), for each example."""

import math

import torch
from torch import Tensor

from gdvm.homework.calls import (
    Function,
    MistakeError,
    agree,
    call,
    check_gradient,
    gaussians,
    gradients,
)
from gdvm.model.gaussian import GaussianLayer

_FACTORS = {"σ²": 0.5, "μ²": 0.5, "1": -0.5, "log σ²": -0.5, "σ": 0.0, "μ": 0.0}


def check(function: Function) -> None:
    for examples, latent_dim in ((40, 5), (3, 1), (1, 64)):
        mu, log_var = gaussians(examples, latent_dim)
        kl = call(function, mu, log_var)
        if kl.shape != (examples,):
            raise MistakeError(
                f"The result must hold one number for each example. For μ of shape "
                f"{tuple(mu.shape)} that is shape ({examples},), but it has {tuple(kl.shape)}. "
                "Sum over the latent dimensions only, with `.sum(dim=1)`."
            )
        expected = GaussianLayer.kl(mu, log_var).sum(dim=1)
        if not agree(kl, expected):
            if not agree(kl, call(function, mu, log_var)):
                raise MistakeError("The result changes from call to call. Use the closed form.")
            raise MistakeError(_explain(kl.detach(), mu.detach(), log_var.detach()))
        in_inputs = gradients(kl, [mu, log_var]), gradients(expected, [mu, log_var])
        for name, gradient, expected_gradient in zip(("μ", "log_var"), *in_inputs, strict=True):
            check_gradient(name, gradient, expected_gradient)


def usual_mistakes(mu: Tensor, log_var: Tensor) -> dict[str, Tensor]:
    """What each usual mistake gives for each example, by the words that explain it."""

    def kl(mu: Tensor, log_var: Tensor) -> Tensor:
        return GaussianLayer.kl(mu, log_var).sum(dim=1)

    right = kl(mu, log_var)
    return {
        "The factor ½ is missing: the KL is twice too large.": 2 * right,
        "The sign is wrong: this is −KL. A KL divergence is never negative.": -right,
        "The sign is wrong, and the factor ½ is missing.": -2 * right,
        "This is the reverse KL, KL(N(0, I) ‖ q). Swap the two distributions.": kl(
            mu * (-0.5 * log_var).exp(), -log_var
        ),
        "`log_var` is read as log σ. It is log σ², so σ = exp(½·log_var).": kl(mu, 2 * log_var),
        "σ stands where σ² belongs. `log_var` is log σ², so σ² = exp(log_var).": kl(
            mu, log_var / 2
        ),
        "The KL is in bits. Use the natural logarithm, which gives nats.": right / math.log(2),
    }


def _explain(kl: Tensor, mu: Tensor, log_var: Tensor) -> str:
    expected = GaussianLayer.kl(mu, log_var).sum(dim=1)
    if agree(kl, expected / mu.shape[1]):
        return "This is the mean over the latent dimensions. The KL is their sum."
    for explanation, values in usual_mistakes(mu, log_var).items():
        if agree(kl, values):
            return explanation
    return _wrong_terms(kl, mu, log_var) or (
        f"The first example's KL is {expected[0]:.3f} nats, but the function gives {kl[0]:.3f}. "
        "For each dimension, the KL is ½ (σ² + μ² − 1 − log σ²), and σ² = exp(log_var)."
    )


def _wrong_terms(kl: Tensor, mu: Tensor, log_var: Tensor) -> str:
    """Fit the factor of each term by least squares, and name those that are wrong."""
    terms = [log_var.exp(), mu**2, torch.ones_like(mu), log_var, (log_var / 2).exp(), mu]
    sums = torch.stack(terms, dim=2).sum(dim=1).double()
    factors = torch.linalg.lstsq(sums, kl[:, None]).solution[:, 0]
    if len(kl) <= len(terms) or not agree(sums @ factors, kl):
        return ""
    sentences = []
    for (term, expected), factor in zip(_FACTORS.items(), factors.tolist(), strict=True):
        if abs(factor - expected) < 0.01:
            continue
        if not expected:
            sentences.append(f"{term} stands where {term}² belongs.")
        elif abs(factor) < 0.01:
            sentences.append(f"The term {term} is missing.")
        elif abs(factor + expected) < 0.01:
            sentences.append(f"The term {term} has the wrong sign.")
        else:
            sentences.append(f"The term {term} has the factor {factor:.2g}, not {expected}.")
    return " ".join(sentences)
