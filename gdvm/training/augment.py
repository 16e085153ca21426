"""Random distortion of a whole batch at once, on its device."""

import math

import torch
from torch import Tensor
from torch.nn.functional import affine_grid, grid_sample, interpolate

TURN = math.radians(12)
ZOOM = 0.1
SHIFT = 0.15  # As a share of half the image's side, which is two pixels in 28.
JITTER = 0.1

STRETCH = 0.15
SHEAR = 0.15
BEND = 0.07
KNOTS = 5

SLIDE = 0.125
CUT = 0.25
LIGHT = 0.08


def augment(x: Tensor, generator: torch.Generator, kind: str = "affine") -> Tensor:
    """Distort each image in the named way; add Gaussian jitter to each vector."""
    if x.ndim != 4:
        return x + JITTER * torch.randn(x.shape, generator=generator, device=x.device)
    return _DISTORTIONS[kind](x, generator).contiguous(memory_format=torch.channels_last)


def _uniform(count: int, x: Tensor, generator: torch.Generator) -> Tensor:
    """`count` numbers from −1 to 1 for each image."""
    return 2 * torch.rand(count, len(x), generator=generator, device=x.device) - 1


def _grid(x: Tensor, *matrix: Tensor) -> Tensor:
    return affine_grid(torch.stack(matrix, dim=1).view(-1, 2, 3), list(x.shape), False)


def _affine(x: Tensor, generator: torch.Generator) -> Tensor:
    """Turn, zoom and shift."""
    turn, zoom, dx, dy = _uniform(4, x, generator)
    cos, sin = (1 + ZOOM * zoom) * (TURN * turn).cos(), (1 + ZOOM * zoom) * (TURN * turn).sin()
    grid = _grid(x, cos, -sin, SHIFT * dx, sin, cos, SHIFT * dy)
    return grid_sample(x, grid, align_corners=False)


def _elastic(x: Tensor, generator: torch.Generator) -> Tensor:
    """Turn, stretch, shear, shift and bend, as handwriting varies from one writer to the next."""
    turn, wide, tall, shear, dx, dy = _uniform(6, x, generator)
    cos, sin = (TURN * turn).cos(), (TURN * turn).sin()
    wide, tall = 1 + STRETCH * wide, 1 + STRETCH * tall
    grid = _grid(x, wide * cos, SHEAR * shear - sin, SHIFT * dx, sin, tall * cos, SHIFT * dy)
    knots = BEND * torch.randn(len(x), 2, KNOTS, KNOTS, generator=generator, device=x.device)
    bend = interpolate(knots, x.shape[2:], mode="bilinear", align_corners=True)
    return grid_sample(x, grid + bend.permute(0, 2, 3, 1), align_corners=False)


def _photo(x: Tensor, generator: torch.Generator) -> Tensor:
    """Mirror, slide, change the light and grey a square out."""
    flip, dx, dy, *others = _uniform(8, x, generator)
    zero, one = torch.zeros_like(flip), torch.ones_like(flip)
    grid = _grid(x, one.copysign(flip), zero, SLIDE * dx, zero, one, SLIDE * dy)
    # Shift by whole pixels, because interpolation would blur only the training images.
    x = grid_sample(x, grid, "nearest", "reflection", align_corners=False)
    bright, contrast, colour, across, down = (value.view(-1, 1, 1, 1) for value in others)
    x = x.lerp(x.mean(dim=1, keepdim=True), 2 * LIGHT * colour)
    x = (x - 0.5) * (1 + 2 * LIGHT * contrast) + LIGHT * bright
    rows, columns = (torch.linspace(-1, 1, side, device=x.device) for side in x.shape[2:])
    is_kept: Tensor = ((rows[:, None] - down).abs() >= CUT) | ((columns - across).abs() >= CUT)
    return x * is_kept + 0.5


_DISTORTIONS = {"affine": _affine, "elastic": _elastic, "photo": _photo}
