"""Read NUS-WIDE LITE: a file of 0 and 1 for each concept, with its features or its images."""

from pathlib import Path, PureWindowsPath
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from gdvm.data import cache, fileio
from gdvm.data.dataset import Dataset, Split, from_train_and_test
from gdvm.data.photos import PhotoSet
from gdvm.errors import InputError
from gdvm.storage.files import Arrays

_PARTS = ("Train", "Test")
_FEATURES = ("CH", "CM55", "CORR", "EDH", "WT")


def _names(file: IO[bytes], where: str) -> list[str]:
    return fileio.names(file.read(), where)


def _flags(file: IO[bytes], where: str) -> NDArray[np.bool_]:
    column = fileio.numbers(file.read(), where)
    if column.shape[1] != 1 or not np.isin(column, (0, 1)).all():
        raise InputError(f"{where} must have 0 or 1 on each line. {fileio.AGAIN}")
    return column.astype(bool)


def _joined(blocks: list[NDArray[Any]], names: list[str], place: Path) -> NDArray[Any]:
    sizes = [len(block) for block in blocks]
    if min(sizes) < max(sizes):
        raise InputError(
            f"{place}: {names[np.argmin(sizes)]} has {min(sizes)} lines, and "
            f"{names[np.argmax(sizes)]} has {max(sizes)}. {fileio.AGAIN}"
        )
    return np.hstack(blocks)


def labels(concept_path: Path, truth: Path) -> tuple[tuple[str, ...], list[NDArray[np.bool_]]]:
    """The concepts, and which of them each training image and each test image shows."""
    (concepts,) = fileio.read_named(concept_path, ["Concepts81.txt"], _names)
    if len(set(concepts)) != 81 or len(concepts) != 81:
        raise InputError(f"{concept_path} must name 81 concepts, each once. {fileio.AGAIN}")
    files = ([f"Lite_Labels_{concept}_{part}.txt" for concept in concepts] for part in _PARTS)
    flags = [_joined(fileio.read_named(truth, names, _flags), names, truth) for names in files]
    return tuple(concepts), flags


def _divide(concept_path: Path, truth: Path, inputs: list[NDArray[Any]], where: Path) -> Dataset:
    concepts, flags = labels(concept_path, truth)
    for part, x, y in zip(_PARTS, inputs, flags, strict=True):
        if len(x) != len(y):
            raise InputError(
                f"{where} has {len(x)} {part} images, and {truth} has labels for {len(y)}. "
                "Use files that belong together."
            )
    return from_train_and_test(concepts, *map(Split, inputs, flags))


def _features(place: Path) -> Arrays:
    arrays = {}
    for part in _PARTS:
        names = [f"Normalized_{kind}_Lite_{part}.dat" for kind in _FEATURES]
        blocks = fileio.read_named(place, names, fileio.numbers)
        arrays[part] = _joined(blocks, names, place).astype(np.float32)
    if len({x.shape[1] for x in arrays.values()}) > 1:
        raise InputError(f"{place}: the Train and Test files differ in width. {fileio.AGAIN}")
    return arrays


def read(concept_path: Path, truth: Path, features: Path) -> Dataset:
    arrays = cache.read_or_make("nuswide-lite", [features], lambda: _features(features))
    return _divide(concept_path, truth, [arrays[part] for part in _PARTS], features)


def photographs(concept_path: Path, truth: Path, lists: Path, place: Path) -> PhotoSet:
    inputs = []
    for lines in fileio.read_named(lists, [f"{p}_imageOutPutFileList.txt" for p in _PARTS], _names):
        names = list(map(PureWindowsPath, lines))
        for name in names:
            if name.anchor or ".." in name.parts or not (place / name.as_posix()).is_file():
                raise InputError(f"{lists} names {name}, which is not in {place}. Put it there.")
        inputs.append(np.array([name.as_posix() for name in names]))
    return PhotoSet(_divide(concept_path, truth, inputs, lists), place)
