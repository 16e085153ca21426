"""Read CIFAR-10 from its official archive or from image files, and CIFAR-100 from image files."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import IO

import numpy as np
from numpy.typing import NDArray

from gdvm.data import cache, fileio, photos
from gdvm.data.backbones import class_vectors
from gdvm.data.dataset import Dataset, Split, from_train_and_test, with_unseen_classes
from gdvm.data.sampling import stratified_order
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
    return name.suffix in (".jpg", ".png") and name.parent.parent.name in _PARTS


def _decode(path: Path, classes: Sequence[str] = ()) -> Arrays:
    """Read the images in train/CLASS and test/CLASS. Without `classes`, the folders name them."""
    images = {}
    with fileio.explaining_errors(path):
        for name, file in fileio.members(path, _is_picture):
            images[name.parts[-3:]] = pixels = photos.decode(file.read(), path / name)
            if pixels.shape != (32, 32, 3) or (classes and name.parent.name not in classes):
                raise InputError(f"{path / name} is not an image of CIFAR. Remove it.")
    classes = classes or sorted({label for _, label, _ in images}) or ["CLASS"]
    arrays: Arrays = {"classes": np.array(classes)}
    for part in _PARTS:
        names = sorted(name for name in images if name[0] == part)
        counts = Counter(label for _, label, _ in names)
        fewest = min(classes, key=lambda label: counts[label])
        if counts[fewest] < max(counts.values(), default=1):
            raise InputError(f"{path} lacks images in {part}/{fewest}. {fileio.AGAIN}")
        arrays[f"{part}_x"] = np.stack([images[name] for name in names])
        arrays[f"{part}_y"] = np.array([classes.index(label) for _, label, _ in names], np.int64)
    return arrays


def _train_and_test(arrays: Arrays) -> list[Split]:
    return [Split(arrays[f"{p}_x"].transpose(0, 3, 1, 2), arrays[f"{p}_y"]) for p in _PARTS]


def png(path: Path) -> Dataset:
    arrays = cache.read_or_make("cifar10-png", [path], lambda: _decode(path, CLASSES))
    return from_train_and_test(CLASSES, *_train_and_test(arrays))


def jpeg(path: Path) -> Dataset:
    arrays = cache.read_or_make("cifar10-jpeg", [path], lambda: _decode(path, CLASSES))
    return from_train_and_test(CLASSES, *_train_and_test(arrays))


def jpeg_small(path: Path) -> Dataset:
    """The first examples of each split of the JPEG copy, which keep the classes' proportions."""
    whole = jpeg(path)
    sizes = (whole.pool, 1000), (whole.validation, 250), (whole.test, 750)
    return Dataset(CLASSES, *(split.take(np.arange(len(split.y))[:n]) for split, n in sizes))


def _decode_and_describe(path: Path) -> Arrays:
    arrays = _decode(path)
    if len(arrays["classes"]) != 100:
        raise InputError(f"{path} has {len(arrays['classes'])} of 100 classes. {fileio.AGAIN}")
    return arrays | {"vectors": class_vectors.of(arrays["classes"].tolist())}


def zero_shot(path: Path, per_class: int = 600) -> Dataset:
    """CIFAR-100 with a vector of each class's name. A random fifth of the classes is unseen."""
    arrays = cache.read_or_make("cifar100", [path], lambda: _decode_and_describe(path))
    classes = tuple(name.replace("_", " ") for name in arrays["classes"].tolist())
    whole = Split(*map(np.concatenate, zip(*_train_and_test(arrays), strict=True)))
    rng = np.random.default_rng(0)
    unseen = rng.choice(len(classes), len(classes) // 5, replace=False)
    sample = whole.take(stratified_order(whole.y, rng)[: per_class * len(classes)])
    attributes = arrays["vectors"] - arrays["vectors"].min(axis=0)
    return with_unseen_classes(classes, sample, unseen, attributes, class_vectors.ATTRIBUTE_NAMES)
