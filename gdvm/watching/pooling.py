"""One row for each input, from a head that scores every pixel or token before they are pooled."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from gdvm.model.output_layers import CONVOLUTIONS
from gdvm.watching.outputs import follows_from, forms_of

Pooling = Callable[[Tensor], Tensor]
"""Takes the head's input or its output to (batch, features)."""


def _tokens_and_means(sequences: Tensor) -> Tensor:
    """Each token of (batch, tokens, features), then the mean of the tokens up to each one."""
    counts = torch.arange(1, sequences.shape[1] + 1, device=sequences.device)[:, None]
    means = sequences.float().cumsum(1) / counts
    return torch.cat([sequences, means.to(sequences.dtype)], dim=1)


def _over_tokens(logits: Tensor, scores: Tensor) -> Pooling | None:
    """Find, for each input, the token or the mean of tokens whose logits the network returned."""
    rows = torch.arange(len(scores), device=scores.device)
    for batch_dim in (0, 1):  # A recurrent network may put time first.
        if logits.shape[batch_dim] != len(scores):
            continue
        candidates = _tokens_and_means(logits.movedim(batch_dim, 0).flatten(1, -2))
        for form in forms_of(candidates):
            places = (form - scores[:, None]).abs().sum(2).argmin(1)
            if follows_from(scores, candidates[rows, places]):

                def pooled(value: Tensor, dim: int = batch_dim, at: Tensor = places) -> Tensor:
                    return _tokens_and_means(value.movedim(dim, 0).flatten(1, -2))[rows, at]

                return pooled
    return None


def pooling_of(head: nn.Module, logits: Tensor, scores: Tensor) -> Pooling | None:
    """How to pool a batch, given the head's and the network's output. None if it is unclear."""
    if logits.numel() == scores.numel() and len(logits) == len(scores):
        return lambda value: value.flatten(1) if value.ndim > 1 else value
    if isinstance(head, CONVOLUTIONS):
        return lambda value: value.flatten(2).mean(2)
    return _over_tokens(logits, scores) if logits.ndim > 2 else None
