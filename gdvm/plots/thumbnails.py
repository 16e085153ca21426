"""One picture of all the held-out inputs, for a browser to cut thumbnails from."""

import io
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

COLUMNS = 40
_TILE_SIDE = 40


def _locator_tiles(points: NDArray[Any]) -> NDArray[np.uint8]:
    """A tile for each point in a plane, which shows that point bright among all the others."""
    low, span = points.min(axis=0), np.ptp(points, axis=0).max()
    column, row = (1 + (points - low) / span * (_TILE_SIDE - 3)).round().astype(int).T
    row = _TILE_SIDE - 1 - row
    tiles = np.zeros((len(points), _TILE_SIDE, _TILE_SIDE), np.uint8)
    tiles[:, row, column] = 90
    for tile, r, c in zip(tiles, row, column, strict=True):
        tile[r - 1 : r + 2, c - 1 : c + 2] = 255
    return tiles


def png(pixels: NDArray[Any]) -> bytes:
    """Grey pixels (h, w) or colour pixels (h, w, 3) as a PNG."""
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def can_show(x: NDArray[Any]) -> bool:
    """Whether the inputs have thumbnails: images and 2-D points do, feature vectors do not."""
    return x.ndim == 4 or x.shape[1] == 2


def sheet(x: NDArray[Any]) -> bytes:
    """A PNG with `COLUMNS` tiles a row, from images (n, 1 or 3, h, w) or points (n, 2)."""
    tiles = x if x.ndim == 4 else _locator_tiles(x)[:, None]
    count, channels, height, width = tiles.shape
    rows = math.ceil(count / COLUMNS)
    padded = np.pad(tiles, ((0, rows * COLUMNS - count), (0, 0), (0, 0), (0, 0)))
    grid = padded.reshape(rows, COLUMNS, channels, height, width).transpose(0, 3, 1, 4, 2)
    pixels = grid.reshape(rows * height, COLUMNS * width, channels)
    return png(pixels if channels == 3 else pixels[..., 0])
