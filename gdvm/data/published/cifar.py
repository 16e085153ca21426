"""Read CIFAR-10, from the official binary archive or from a copy in JPEG files."""

from collections import Counter
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
from numpy.typing import NDArray

from gdvm.data import cache, fileio, photos
from gdvm.data.dataset import Dataset, Split, from_train_and_test
from gdvm.errors import InputError
from gdvm.storage.files import Arrays

CLASSES = ("airplane", "automobile", "bird", "cat", "deer", "dog", "frog", "horse", "ship", "truck")

_BATCHES = (*(f"data_batch_{number}.bin" for number in range(1, 6)), "test_batch.bin")
_RECORD = 1 + 3 * 32 * 32
_PARTS = ("train", "test")


def _records(file: IO[bytes], where: str) -> NDArray[np.uint8]:
    raw = np.frombuffer(file.read(), np.uint8)
    if not len(raw) or len(raw) % _RECORD or raw[::_RECORD].max() >= len(CLASSES):
        raise InputError(f"{where} is not whole records of a label and an image. {fileio.AGAIN}")
    return raw.reshape(-1, _RECORD)


def binary(path: Path) -> Dataset:
    batches = fileio.read_named(path, _BATCHES, _records)
    if len(set(sizes := [len(batch) for batch in batches])) > 1:
        raise InputError(f"{path}: {_BATCHES[np.argmin(sizes)]} is cut short. {fileio.AGAIN}")
    train, test = (
        Split(records[:, 1:].reshape(-1, 3, 32, 32), records[:, 0].astype(np.int64))
        for records in (np.concatenate(batches[:-1]), batches[-1])
    )
    return from_train_and_test(CLASSES, train, test)


def _is_picture(name: PurePosixPath) -> bool:
    return name.suffix == ".jpg" and name.parent.parent.name in _PARTS


def _decode(path: Path) -> Arrays:
    images = {}
    with fileio.explaining_errors(path):
        for name, file in fileio.members(path, _is_picture):
            images[name.parts[-3:]] = pixels = photos.decode(file.read(), path / name)
            if pixels.shape != (32, 32, 3) or name.parent.name not in CLASSES:
                raise InputError(f"{path / name} is not an image of CIFAR-10. Remove it.")
    arrays: Arrays = {}
    for part in _PARTS:
        names = sorted(name for name in images if name[0] == part)
        counts = Counter(label for _, label, _ in names)
        fewest = min(CLASSES, key=lambda label: counts[label])
        if counts[fewest] < max(counts.values(), default=1):
            raise InputError(f"{path} lacks images in {part}/{fewest}. {fileio.AGAIN}")
        arrays[f"{part}_x"] = np.stack([images[name] for name in names])
        arrays[f"{part}_y"] = np.array([CLASSES.index(label) for _, label, _ in names], np.int64)
    return arrays


def jpeg(path: Path) -> Dataset:
    """Read the JPEG copy, whose files are named train/CLASS/NUMBER.jpg or test/CLASS/NUMBER.jpg."""
    arrays = cache.read_or_make("cifar10-jpeg", [path], lambda: _decode(path))
    splits = (Split(arrays[f"{p}_x"].transpose(0, 3, 1, 2), arrays[f"{p}_y"]) for p in _PARTS)
    return from_train_and_test(CLASSES, *splits)


def jpeg_small(path: Path) -> Dataset:
    """The first examples of each split of the JPEG copy, which keep the classes' proportions."""
    whole = jpeg(path)
    sizes = (whole.pool, 1000), (whole.validation, 250), (whole.test, 750)
    return Dataset(CLASSES, *(split.take(np.arange(len(split.y))[:n]) for split, n in sizes))
