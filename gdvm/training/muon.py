"""Muon (Jordan et al., 2024) for convolution filters.

torch's own takes no filters and computes in bfloat16, which most CPUs only emulate.
"""

import torch
from torch import Tensor

MOMENTUM = 0.7
SIZE = 0.2  # The root mean square of an update, like AdamW's, so that one rate serves both.


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular values moved close to 1, by Newton–Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def update_filters(
    weight: Tensor, grad: Tensor, momentum: Tensor, rate: float | Tensor, decay: float
) -> None:
    """One update of a layer's filters, in place."""
    ahead = grad.lerp(momentum.lerp_(grad, 1 - MOMENTUM), MOMENTUM)
    ahead = ahead.permute(0, 2, 3, 1)  # This is its order in memory.
    update = orthogonalised(ahead.flatten(1))
    update = update.reshape(ahead.shape).permute(0, 3, 1, 2) * (SIZE * max(update.shape) ** 0.5)
    weight.sub_(update.add_(weight, alpha=decay).mul_(rate))
