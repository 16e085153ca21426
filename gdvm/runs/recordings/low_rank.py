"""Lossy compression of an array that changes from frame to frame, such as an arm's μ.

The frames are centred, divided by their `units` and laid side by side. That matrix has a low rank,
since each frame is much like the next. Of its singular value decomposition U·S·Vᵀ, we keep the
larger singular values, with U·S and V·S rounded to whole numbers. The root mean square error of
the values is then less than half a unit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gdvm.storage.files import Arrays
from gdvm.training.frames import Array

# A component is kept if its values in U·S and V·S have at least this root mean square.
_SMALLEST_COMPONENT = 0.3


def _to_byte_planes(whole_numbers: NDArray[Any]) -> NDArray[np.int8]:
    """The digits in base 256, lowest first. The higher ones are nearly all zero, and compress."""
    rest = whole_numbers.astype(np.int64)
    planes: list[NDArray[np.int8]] = []
    while not planes or rest.any():
        planes.append(rest.astype(np.int8))
        rest = (rest - planes[-1]) // 256
    return np.ascontiguousarray(planes)


def _from_byte_planes(planes: NDArray[np.int8]) -> Array:
    place_values = 256 ** np.arange(len(planes), dtype=np.float32)
    return np.asarray(np.tensordot(place_values, planes, 1), np.float32)


def compress(name: str, frames: Sequence[Array], units: Sequence[float]) -> Arrays:
    """The arrays to store, with names that begin with `name`. Each frame is (rows, columns)."""
    means = [frame.mean(axis=0) for frame in frames]
    matrix = np.hstack(
        [(f - mean) / unit for f, mean, unit in zip(frames, means, units, strict=True)]
    )
    u, singular_values, vt = np.linalg.svd(matrix.astype(np.float64), full_matrices=False)
    rank = (singular_values > _SMALLEST_COMPONENT * np.sqrt(sum(matrix.shape))).sum()
    scales = singular_values[:rank, None]
    return {
        f"{name}.left": _to_byte_planes(np.rint(scales * u.T[:rank])),
        f"{name}.right": _to_byte_planes(np.rint(scales * vt[:rank])),
        f"{name}.scales": scales.astype(np.float32),
        f"{name}.means": np.array(means, np.float32),
        f"{name}.units": np.array(units, np.float32),
    }


@dataclass(frozen=True, eq=False)
class LowRankFrames:
    """What `compress` stored. A frame is multiplied out when it is asked for."""

    left: Array
    """(rows, rank)"""
    right: Array
    """(rank, frames, columns)"""
    means: Array
    units: Array

    @classmethod
    def read(cls, name: str, arrays: Arrays) -> Self:
        means = arrays[f"{name}.means"]
        left = _from_byte_planes(arrays[f"{name}.left"]) / arrays[f"{name}.scales"]
        right = _from_byte_planes(arrays[f"{name}.right"]).reshape(len(left), *means.shape)
        return cls(np.asarray(left.T, np.float32), right, means, arrays[f"{name}.units"])

    def __getitem__(self, index: int) -> Array:
        frame: Array = self.left @ self.right[:, index] * self.units[index] + self.means[index]
        return frame
