"""Random distortion of a whole batch at once, on its device."""

import math

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample

TURN = math.radians(12)
ZOOM = 0.1
SHIFT = 0.15  # Of half the image's side: two pixels in 28.
JITTER = 0.1


def augment(x: Tensor, generator: torch.Generator) -> Tensor:
    """Turn, zoom and shift each image; add Gaussian jitter to each vector."""
    if x.ndim != 4:
        return x + JITTER * torch.randn(x.shape, generator=generator, device=x.device)
    turn, zoom, dx, dy = 2 * torch.rand(4, len(x), generator=generator, device=x.device) - 1
    cos, sin = (1 + ZOOM * zoom) * (TURN * turn).cos(), (1 + ZOOM * zoom) * (TURN * turn).sin()
    warp = torch.stack([cos, -sin, SHIFT * dx, sin, cos, SHIFT * dy], dim=1).view(-1, 2, 3)
    warped = grid_sample(x, affine_grid(warp, list(x.shape), False), align_corners=False)
    return warped.contiguous(memory_format=torch.channels_last)
