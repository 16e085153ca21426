"""Read the IDX files of MNIST and Fashion-MNIST."""

import math
import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gdvm.data import fileio
from gdvm.data.dataset import Dataset, Split, from_train_and_test
from gdvm.errors import InputError


def array(path: Path, dimensions: int) -> NDArray[np.uint8]:
    raw, start = fileio.content(path), 4 + 4 * dimensions
    if len(raw) < start or raw[:4] != bytes([0, 0, 8, dimensions]):
        raise InputError(f"{path} is not a {dimensions}-D IDX file of bytes. {fileio.AGAIN}")
    shape = struct.unpack_from(f">{dimensions}I", raw, 4)
    if len(raw) - start != math.prod(shape):
        raise InputError(
            f"{path} holds {len(raw) - start} values where its header promises "
            f"{math.prod(shape)}. {fileio.AGAIN}"
        )
    return np.frombuffer(raw, np.uint8, offset=start).reshape(shape)


def read(classes: tuple[str, ...], *paths: Path) -> Dataset:
    """Read four files: the training images and labels, then the test images and labels."""

    def split(images: Path, labels: Path) -> Split:
        x, y = array(images, 3), array(labels, 1)
        if len(x) != len(y) or (y >= len(classes)).any():
            raise InputError(
                f"{labels} does not give each image of {images} one of {len(classes)} classes. "
                "Use files that belong together."
            )
        return Split(x.reshape(len(x), 1, *x.shape[1:]), y.astype(np.int64))

    return from_train_and_test(classes, split(*paths[:2]), split(*paths[2:]))
