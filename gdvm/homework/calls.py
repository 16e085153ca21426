"""Calling a student's function, and the mistakes that any exercise can have."""

import traceback
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Function = Callable[..., Any]
TOLERANCE = 1e-3
"""Wide enough for any order of operations in float32, and for a small guard such as 1e-6."""


class MistakeError(Exception):
    """What is wrong with a student's function, in words for the student."""


def gaussians(examples: int, latent_dim: int) -> tuple[Tensor, Tensor]:
    """μ and log σ² that differ in every entry, and lie within any usual clamp."""
    generator = torch.Generator().manual_seed(0)
    mu, log_var = torch.rand(2, examples, latent_dim, generator=generator, dtype=torch.float32)
    return (6 * mu - 3).requires_grad_(), (6 * log_var - 4).requires_grad_()


def call(function: Function, *arguments: Any) -> Tensor:
    """The tensor that the function returns. It gets copies of the tensors among the arguments."""
    copies = [value.clone() if isinstance(value, Tensor) else value for value in arguments]
    try:
        output = function(*copies)
    except MistakeError:
        raise
    except (Exception, SystemExit) as error:
        frames = error.__traceback__.tb_next if error.__traceback__ else None
        lines = traceback.format_exception(type(error), error, frames)
        raise MistakeError(f"The function raised an exception.\n{''.join(lines).strip()}") from None
    if output is None or output is ...:
        raise MistakeError("The function returned nothing. Fill in the blank, and `return` it.")
    if not isinstance(output, Tensor):
        raise MistakeError(
            f"The function returned a {type(output).__name__}. Return one tensor, computed with "
            "torch's own functions, so that it has a gradient."
        )
    for copy, value in zip(copies, arguments, strict=True):
        if isinstance(value, Tensor) and not torch.equal(copy, value):
            raise MistakeError(
                "The function changed one of its arguments, which the caller still needs. "
                "Avoid `+=`, `*=` and methods that end in `_` on the arguments."
            )
    if not output.isfinite().all():
        raise MistakeError(
            "The result has NaN or infinity. `log_var` is log σ², which can be negative: "
            "σ² is exp(log_var)."
        )
    return output.cpu().double()


def agree(values: Tensor, expected: Tensor) -> bool:
    return torch.allclose(values.double(), expected.double(), rtol=TOLERANCE, atol=TOLERANCE)


def gradients(output: Tensor, inputs: Sequence[Tensor]) -> list[Tensor]:
    """The gradient of the output's sum in each input, which is zero if none reaches it."""
    if not output.requires_grad:
        return [torch.zeros_like(value) for value in inputs]
    try:
        return list(
            torch.autograd.grad(output.sum(), inputs, retain_graph=True, materialize_grads=True)
        )
    except RuntimeError as error:
        raise MistakeError(f"The gradient cannot be computed: {error}") from None


def check_gradient(name: str, gradient: Tensor, expected: Tensor, advice: str = "") -> None:
    advice = advice or "Do not use `.detach()`, `.item()`, `torch.no_grad()` or NumPy on the way."
    if not gradient.any():
        raise MistakeError(f"The values are right, but no gradient reaches {name}. {advice}")
    scale = expected.abs().max()
    if not agree(gradient / scale, expected / scale):
        raise MistakeError(f"The values are right, but the gradient in {name} is not. {advice}")
