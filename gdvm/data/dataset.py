"""A data set in memory, already divided."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Split(NamedTuple):
    x: NDArray[Any]
    """uint8 images (n, channels, height, width), or float32 vectors (n, features)."""
    y: NDArray[np.int64]
    """Indices into the data set's classes."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Training examples are drawn from `pool`; `validation` and `test` never change."""

    classes: tuple[str, ...]
    pool: Split
    validation: Split
    test: Split

    @property
    def input_shape(self) -> tuple[int, ...]:
        return self.pool.x.shape[1:]

    @property
    def is_images(self) -> bool:
        return len(self.input_shape) == 3

    @cached_property
    def fingerprint(self) -> str:
        """A hash of every input and label."""
        digest = hashlib.sha256()
        for array in (*self.pool, *self.validation, *self.test):
            digest.update(str(array.shape).encode())
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]
