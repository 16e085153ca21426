"""Describe rows and images by short vectors, in which examples that belong together lie close."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_FEW_VALUES = 10  # Rows agree by chance in a column with no more values than this.
_MOST_COLUMNS, _SAMPLE, _BATCH = 64, 1000, 1000
_SIDE = 16
_RADIUS = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, _SIDE)] * 2))
_QUANTILES = 12


def measured(columns: Sequence[NDArray[Any]]) -> list[int]:
    """The indices of up to 64 columns of numbers that have many values, mostly different ones."""
    step = 1 + len(columns) // (4 * _MOST_COLUMNS)
    indices = []
    for index in range(0, len(columns), step):
        counts = np.unique(_sample(columns[index]), return_counts=True)[1]
        if len(counts) > _FEW_VALUES and counts.max() < counts.sum() / 2:
            indices.append(index)
    return indices[:: 1 + max(len(indices) - 1, 0) // _MOST_COLUMNS]


def _sample(values: NDArray[Any]) -> NDArray[Any]:
    rows = np.random.default_rng(0).integers(len(values), size=_SAMPLE)
    return values if len(values) <= _SAMPLE else values[rows]


def of_columns(columns: Sequence[NDArray[Any]], count: int) -> Vectors:
    """Standardise columns of `count` numbers, and pull outliers in. NaN becomes the median."""
    x = np.zeros((len(columns), count), np.float32)
    for scaled, values in zip(x, columns, strict=True):
        sample = _sample(values)
        low, middle, high = np.quantile(sample[np.isfinite(sample)], (0.16, 0.5, 0.84))
        scaled[:] = np.arcsinh(np.nan_to_num((values - middle) / (high - low or 1)))
    return x.T


def _shrunk(images: NDArray[Any], side: int) -> Vectors:
    """Average the pixels in `side` × `side` cells. A flipped image gives the flipped result."""
    rows, columns = (
        np.repeat(np.eye(length, dtype=np.float32), side, axis=0).reshape(side, length, -1).mean(1)
        for length in images.shape[2:]
    )
    return np.asarray(rows @ images.astype(np.float32) @ columns.T, np.float32)


def _normalised(images: NDArray[Any]) -> Vectors:
    """Shrink images, and remove their brightness and contrast. Colour becomes grey and hues."""
    small = _shrunk(images, _SIDE)
    grey = small.mean(axis=1, keepdims=True)
    channels = [grey - grey.mean(axis=(2, 3), keepdims=True)]
    if small.shape[1] == 3:
        channels.append(2 * (small - np.roll(small, 1, axis=1)))
    small = np.concatenate(channels, axis=1)
    return np.asarray(small / (np.sqrt(np.square(small).mean(axis=(1, 2, 3), keepdims=True)) + 1))


def _unturned(grids: Vectors) -> Vectors:
    """Flatten square grids so that flips and quarter turns change nothing.

    These only exchange a cell with up to seven others, so those eight are sorted.
    """
    turns = [np.rot90(view, k, (2, 3)) for view in (grids, grids[..., ::-1]) for k in range(4)]
    rows, columns = np.triu_indices((grids.shape[2] + 1) // 2)
    orbits = np.sort(np.stack([turn[:, :, rows, columns] for turn in turns], axis=-1))
    return orbits.reshape(len(grids), -1)


def _layout(images: Vectors) -> Vectors:
    """A thumbnail, which noise, blur and lighting hardly change."""
    return _unturned(_shrunk(images, _SIDE // 2))


def _colours(images: Vectors) -> Vectors:
    """The distribution of colours in the central disc, which any rotation leaves the same."""
    pixels = np.sort(images[:, :, _RADIUS < 0.85])
    edges = np.arange(_QUANTILES) * pixels.shape[2] // _QUANTILES
    quantiles = np.add.reduceat(pixels, edges, axis=2) * _QUANTILES / pixels.shape[2]
    rings = [images[:, :, (_RADIUS * 5).astype(int) == ring].mean(axis=2) for ring in range(4)]
    return np.concatenate([quantiles.reshape(len(images), -1), *rings], axis=1)


def _spectrum(images: Vectors) -> Vectors:
    """The strengths of the low frequencies, which shifts and crops hardly change."""
    centred = images - images.mean(axis=(2, 3), keepdims=True)
    waves = np.exp(2j * np.pi * np.outer(np.arange(-4, 5), np.arange(_SIDE)) / _SIDE)
    waves = (waves * np.sqrt(np.hanning(_SIDE + 2)[1:-1])).astype(np.complex64)
    return _unturned(np.sqrt(np.abs(waves @ centred @ waves.T)))


def of_images(images: NDArray[Any]) -> list[Vectors]:
    """Three views of images (n, channels, height, width). Each survives other augmentations."""
    views = []
    for start in range(0, len(images), _BATCH):
        small = _normalised(images[start : start + _BATCH])
        views.append([view(small) for view in (_layout, _colours, _spectrum)])
    return [np.concatenate(batches) for batches in zip(*views, strict=True)]
