"""A 3×3 convolution with a quarter of the multiplications, after Lavin and Gray (2016).

Along one axis, a tile of outputs is A·((G·filter) ⊙ (B·inputs)). Here B and A span the whole
axis, with its padding and overlaps, so every step is a matrix product that autograd knows.
"""

from functools import cache

import torch
from torch import Tensor, nn

_POINTS = (0.0, 1.0, -1.0, 0.5, -2.0, 2.0)  # Infinity is one more. Further points round badly.
_SIDES = range(7, 17)  # On larger images the transforms cost more than they save.


def _powers(points: int, count: int) -> Tensor:
    """The matrix that evaluates a polynomial with `count` coefficients at `points` points."""
    finite = torch.linalg.vander(torch.tensor(_POINTS[: points - 1]).double(), N=count)
    return torch.cat([finite, torch.eye(count, dtype=torch.float64)[-1:]])


@cache
@torch.inference_mode(False)
def _transforms(side: int) -> tuple[int, Tensor, Tensor, Tensor]:
    """The points of a tile; B (points·tiles, side); G for both axes; A (side, points·tiles)."""
    width = min((4, 5), key=lambda width: -(-side // width) * (width + 2))
    tiles, points = -(-side // width), width + 2
    into = torch.zeros(points, tiles, width * tiles + 2)
    back = torch.zeros(width * tiles, points, tiles)
    for tile, start in enumerate(range(0, side, width)):
        into[:, tile, start : start + points] = _powers(points, points).inverse().T
        back[start : start + width, :, tile] = _powers(points, width).T
    filters = torch.kron(_powers(points, 3), _powers(points, 3)).float()
    return points, into.flatten(0, 1)[:, 1 : side + 1].contiguous(), filters, back.flatten(1)[:side]


def _both_axes(matrix: Tensor, x: Tensor) -> Tensor:
    """Apply the matrix to the first two axes of (side, side, rest)."""
    rows = (matrix @ x.flatten(1)).view(len(matrix), len(x), -1)
    return torch.bmm(matrix.expand(len(matrix), -1, -1), rows)


def convolve(x: Tensor, weight: Tensor) -> Tensor:
    """conv2d(x, weight, padding=1) for square images."""
    (outputs, inputs), side = weight.shape[:2], x.shape[2]
    points, into, filters, back = _transforms(side)
    mix = filters @ weight.permute(2, 3, 1, 0).reshape(9, -1)
    mix = mix.view(points, 1, points, inputs, outputs)
    mix = mix.expand(-1, len(into) // points, -1, -1, -1).flatten(0, 2)
    spread = _both_axes(into, x.permute(2, 3, 0, 1).reshape(side, side, -1))
    mixed = torch.bmm(spread.view(len(mix), -1, inputs), mix)
    whole = _both_axes(back, mixed.view(len(into), len(into), -1))
    return whole.view(side, side, -1, outputs).permute(2, 0, 1, 3).contiguous().permute(0, 3, 1, 2)


class Conv3x3(nn.Conv2d):
    """A size-keeping convolution. It trains through `convolve` in float32 on a CPU, for speed."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1)

    def forward(self, input: Tensor) -> Tensor:
        is_faster = self.training and input.is_cpu and not torch.is_autocast_enabled("cpu")
        has_suitable_size = input.shape[2] == input.shape[3] in _SIDES
        if not (is_faster and self.out_channels >= 64 and has_suitable_size):
            return super().forward(input)
        output = convolve(input, self.weight)
        return output if self.bias is None else output + self.bias[:, None, None]
