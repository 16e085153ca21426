"""Recognise rows of pixels and arrays of numbers as images, and convert them."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import limits
from gdvm.data.own.formats import images
from gdvm.data.own.inference.features import Feature
from gdvm.errors import InputError

_PIXEL_NAME = re.compile(r"(pixel|pix|px)[\W_]*\d.*|\d+x\d+", re.I)
_WELL_KNOWN = (28 * 28, 3 * 32 * 32)
_SAMPLE = 300


class PixelLayout(NamedTuple):
    side: int
    channels: int
    interleaved: bool
    """Whether each pixel's red, green and blue are adjacent, rather than in three planes."""
    white: float

    def arranged(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Reshape rows of pixels to (n, side, side, channels)."""
        if self.interleaved:
            return rows.reshape(-1, self.side, self.side, self.channels)
        return rows.reshape(-1, self.channels, self.side, self.side).transpose(0, 2, 3, 1)


def white_of(low: float, high: float) -> float | None:
    """The value that stands for white, in the usual ranges."""
    top = next((top for top in (1.0, 16.0, 255.0, 65535.0) if low >= 0 and high <= top), None)
    return (images.white_for(high) or top) if top == 65535 else top


def _cosine_similarity(a: NDArray[Any], b: NDArray[Any]) -> float:
    return float((a * b).sum() / (math.sqrt((a * a).sum() * (b * b).sum()) or 1))


def layout(features: Sequence[Feature], wanted: bool | None) -> PixelLayout | None:
    """Find how the columns form an image, or None if they do not.

    A square number of columns is not enough, since a survey may have 100 questions.
    """
    count = len(features)
    channels = 1 if math.isqrt(count) ** 2 == count else 3
    side = math.isqrt(count // channels)
    white = None
    fits = wanted is not False and channels * side**2 == count and side >= (2 if wanted else 8)
    if fits and not any(f.categories or np.isnan(f.values).any() for f in features):
        ranges = np.array([(f.values.min(), f.values.max()) for f in features])
        white = white_of(ranges.min(), ranges.max())
    if white is None:
        if wanted:
            raise InputError(
                f"The {count:,} input columns are not the pixels of a square image, with no gaps "
                "and none negative. Leave out any other columns, or read it as a table."
            )
        return None
    sample = np.stack([f.values[:: max(1, len(f.values) // _SAMPLE)] for f in features], axis=1)
    is_usual = count in _WELL_KNOWN and white == 255 and not (sample % 1).any()
    sample = sample - sample.mean(axis=0)

    def vertical_similarity(option: PixelLayout) -> float:
        grid = option.arranged(sample)
        return _cosine_similarity(grid[:, 1:], grid[:, :-1])

    best = max(
        (PixelLayout(side, channels, mixed, white) for mixed in (False, True)),
        key=vertical_similarity,
    )
    grid = best.arranged(sample)
    # In a picture, the pixel below is more alike than the one half a row away.
    is_picture = vertical_similarity(best) > max(
        0.3, 0.1 + _cosine_similarity(grid, np.roll(grid, side // 2, axis=2))
    )
    is_named = all(_PIXEL_NAME.fullmatch(feature.name) for feature in features)
    return best if wanted or is_named or is_usual or is_picture else None


def _to_uint8(values: NDArray[Any], white: float) -> NDArray[np.uint8]:
    if values.dtype == np.uint8 and white == 255:
        return values
    return np.asarray((values.astype(np.float32) * (255 / white)).round().clip(0, 255), np.uint8)


def of_rows(features: Sequence[Feature], pixel_layout: PixelLayout) -> NDArray[np.uint8]:
    """Convert columns of pixels to images of the shape (n, side, side, channels)."""
    rows = np.stack(
        [_to_uint8(np.nan_to_num(f.values), pixel_layout.white) for f in features], axis=1
    )
    return pixel_layout.arranged(rows)


def of_separate_rows(features: Sequence[Feature], side: int, channels: int) -> NDArray[np.uint8]:
    """Convert rows of pixels whose layout is not known, judging each row by itself.

    A row takes the usual range that holds it, and the arrangement that makes it smoother.
    """
    pictures = []
    for number, row in enumerate(np.stack([feature.values for feature in features], axis=1), 1):
        if (white := white_of(row.min(), row.max())) is None:
            raise InputError(
                f"Example {number} has values from {row.min():g} to {row.max():g}. Give pixels "
                "from 0 to 255 or to 1."
            )
        grids = [PixelLayout(side, channels, mixed, white).arranged(row) for mixed in (False, True)]
        smoothest = min(grids, key=lambda grid: np.abs(np.diff(grid, axis=1)).sum())
        pictures.append(_to_uint8(smoothest, white))
    return np.concatenate(pictures)


def of_array(x: NDArray[Any], name: str, deep_white: float | None = None) -> NDArray[np.uint8]:
    """Convert images with channels first, last or absent to (n, height, width, channels).

    If they have more than 8 bits, `deep_white` becomes 255. By default, 65,535 does.
    """
    limits.check("files", len(x), name)
    if x.ndim == 3:
        x = x[..., None]
    elif x.shape[3] not in (1, 3, 4):
        x = x.transpose(0, 2, 3, 1)
    low, high = float(x.min()), float(x.max())
    if -1 <= low < 0 and high <= 1:
        x, low, high = (x + 1) / 2, 0, 1
    if x.shape[3] not in (1, 3, 4) or not (white := white_of(low, high)):
        raise InputError(
            f"{name} has inputs of the shape {x.shape[1:]} from {low:g} to {high:g}. Give images "
            "with 1 or 3 channels from 0 to 255 or to 1, or one row of numbers for each example."
        )
    if white > 255 or (deep_white and white > 1 and x.dtype != np.uint8):
        white = deep_white or 65535
    return _to_uint8(x, white)


def white_note(white: float) -> str:
    return (
        f"The images use {int(white).bit_length()} bits, so all are scaled alike, with "
        f"{white:,.0f} as white."
    )


def resize(arrays: NDArray[np.uint8], **size: Any) -> list[images.ResizedImage]:
    return [images.resize(images.from_array(array), **size) for array in arrays]
