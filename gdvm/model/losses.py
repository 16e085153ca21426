"""The loss of each task, averaged over the batch."""

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from gdvm.model.gdvm import TaskLoss


def squared_distance(outputs: Tensor, vectors: Tensor) -> Tensor:
    """The squared Euclidean distance to each class's vector, summed over the attributes."""
    return (outputs - vectors).square().sum(dim=1).mean()


LOSSES: dict[str, TaskLoss] = {
    "multiclass": cross_entropy,
    "multilabel": binary_cross_entropy_with_logits,  # Averaged over the labels.
    "zeroshot": squared_distance,
}
