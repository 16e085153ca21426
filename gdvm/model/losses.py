"""Each task's loss: the head's outputs and the targets in, the mean over the batch out."""

from collections.abc import Callable

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy


def squared_distance(outputs: Tensor, vectors: Tensor) -> Tensor:
    """Summed over the attributes."""
    return (outputs - vectors).square().sum(dim=1).mean()


LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "multiclass": cross_entropy,
    "multilabel": binary_cross_entropy_with_logits,  # Averaged over the labels.
    "zeroshot": squared_distance,
}
