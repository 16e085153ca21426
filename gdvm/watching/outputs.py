"""Which of the tensors that a network returns holds its class scores, if any does."""

import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

from gdvm.errors import InputError
from gdvm.watching.labels import Labels

NO_SCORES = "none"
"""As `output=`, this says that the network gives an embedding and no scores."""

_EMBEDDING_RATIO = 3  # With this many columns for each class, they are not taken for classes.


def without_unit_positions(tensor: Tensor) -> Tensor:
    """(batch, features, 1, 1), as a pooling layer gives it, becomes (batch, features)."""
    return tensor.flatten(1) if tensor.ndim > 2 and tensor.shape[2:].numel() == 1 else tensor


def _named_tensors(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Tensor]]:
    """Every tensor in what a network returned, by its place, key or attribute."""
    if isinstance(value, Tensor):
        yield ".".join(path) or "0", value
        return
    if isinstance(value, tuple | list):
        value = dict(zip(getattr(value, "_fields", range(len(value))), value, strict=True))
    elif not isinstance(value, Mapping):  # Of any other object, only the tensors themselves count.
        attributes = ((name, getattr(value, name, None)) for name in dir(value) if name[0] != "_")
        value = {name: part for name, part in attributes if isinstance(part, Tensor)}
    for key, part in value.items():
        yield from _named_tensors(part, (*path, str(key)))


def rows_by_name(returned: Any, count: int) -> dict[str, Tensor]:
    """The outputs that have a row of numbers for each of `count` inputs, as (count, columns)."""
    outputs = {
        name: tensor[:, None] if tensor.ndim == 1 else without_unit_positions(tensor)
        for name, tensor in _named_tensors(returned)
        if tensor.is_floating_point() and tensor.shape[:1] == (count,)
    }
    return {name: tensor for name, tensor in outputs.items() if tensor.ndim == 2}


def nearly_equal(first: Tensor, second: Tensor) -> bool:
    """Whether the tensors are equal up to the rounding of the less precise one."""
    if first.shape != second.shape:
        return False
    rounding = 8 * max(torch.finfo(tensor.dtype).eps for tensor in (first, second))
    first, second = first.cpu().double(), second.cpu().double()
    return bool((first - second).abs().max() <= rounding * first.abs().max())


def forms_of(logits: Tensor) -> list[Tensor]:
    """The forms in which a network may return logits, whose last dimension is the class."""
    return [logits, logits.softmax(-1), logits.log_softmax(-1), logits.sigmoid()]


def follows_from(scores: Tensor, logits: Tensor) -> bool:
    return any(nearly_equal(scores, form) for form in forms_of(logits))


def are_probabilities(scores: Tensor) -> bool:
    return bool(scores.min() >= 0 and (scores.float().sum(1) - 1).abs().max() < 0.01)


def _distinct(outputs: dict[str, Tensor]) -> dict[str, Tensor]:
    """The outputs, less those that only repeat an earlier one as logits or probabilities."""
    distinct: dict[str, Tensor] = {}
    for name, tensor in outputs.items():
        if not any(follows_from(tensor, t) or follows_from(t, tensor) for t in distinct.values()):
            distinct[name] = tensor
    return distinct


def _acts_as_scores(output: Tensor, labels: Labels) -> bool:
    """Whether the values show an output to be scores, though the labels lack some classes."""
    is_distribution = are_probabilities(output) or are_probabilities(output.float().exp())
    return is_distribution or labels.are_predicted_by(output.float().cpu().numpy())


def _listed(outputs: dict[str, Tensor]) -> str:
    return " or ".join(
        f"output={name if name.isdecimal() else repr(name)} (width {tensor.shape[1]})"
        for name, tensor in outputs.items()
    )


def choose(outputs: dict[str, Tensor], labels: Labels, asked: int | str | None) -> tuple[str, bool]:
    """The name of the output to follow, and whether it holds scores rather than an embedding.

    The scores are the one output whose columns fit the labels. `outputs` are for all the points.
    """
    if not outputs:
        raise InputError(
            "The network’s output is not (batch, classes). "
            "Watch a classifier that gives one row of scores for each input."
        )
    if str(asked) in outputs:
        return str(asked), True
    if asked == NO_SCORES and labels.are_flags:
        raise InputError("An embedding can be watched only with one label for each input.")
    if asked == NO_SCORES:
        return next(iter(outputs)), False
    if asked is not None:
        raise InputError(f"The network has no output {asked!r}. Pass {_listed(outputs)}.")
    if "logits" in outputs:
        return "logits", True

    outputs = _distinct(outputs)
    fitting = {name: tensor for name, tensor in outputs.items() if labels.fit(tensor.shape[1])} or {
        name: tensor for name, tensor in outputs.items() if _acts_as_scores(tensor, labels)
    }
    if len(fitting) == 1:
        return next(iter(fitting)), True
    if len(outputs) > 1:
        raise InputError(
            "It is unclear which of the network’s outputs holds the class scores. "
            f"Name it: {_listed(fitting or outputs)}."
        )
    ((name, output),) = outputs.items()
    misfit = labels.misfit(output.shape[1])
    if labels.are_flags or labels.classes or output.shape[1] < _EMBEDDING_RATIO * labels.span:
        raise InputError(f"{misfit} If the output is an embedding, pass output={NO_SCORES!r}.")
    warnings.warn(
        f"The network’s output is shown as an embedding, with no accuracy; output={NO_SCORES!r} "
        f"confirms that. {misfit}",
        stacklevel=4,
    )
    return name, False
