"""Read MIML: 2,000 photographs of natural scenes, each with one or more of five labels."""

from pathlib import Path, PurePosixPath

import numpy as np

from gdvm.data import cache, fileio, photos
from gdvm.data.dataset import Dataset, Split, from_train_and_test
from gdvm.data.photos import PhotoSet
from gdvm.errors import InputError
from gdvm.storage.files import Arrays

LABELS = ("desert", "mountains", "sea", "sunset", "trees")

_TABLE = "miml_labels_1.csv"
_SPLITS = ("pool", "validation", "test")


def _is_photograph(name: PurePosixPath) -> bool:
    return name.suffix == ".jpg" and name.parent.name == "images"


def photographs(place: Path) -> PhotoSet:
    """List the photographs. There is no published split, so a random quarter is the test."""
    (lines,) = fileio.read_named(place, [_TABLE], lambda f, where: fileio.names(f.read(), where))
    header, *rows = (line.split(",") for line in lines)
    is_flags = (len(row) == len(header) and set(row[1:]) <= {"0", "1"} for row in rows)
    if tuple(header[1:]) != LABELS or not rows or not all(is_flags):
        raise InputError(
            f"{place}: {_TABLE} must give a file's name, then 0 or 1 for each of "
            f"{', '.join(LABELS)}. {fileio.AGAIN}"
        )
    with fileio.explaining_errors(place):
        paths = {path.name: str(path) for path, _ in fileio.members(place, _is_photograph)}
    if unmatched := paths.keys() ^ {row[0] for row in rows}:
        raise InputError(f"{place} lacks the image or labels of {min(unmatched)}. {fileio.AGAIN}")
    whole = Split(np.array([paths[row[0]] for row in rows]), np.array(rows)[:, 1:] == "1")
    test, train = np.split(np.random.default_rng(0).permutation(len(rows)), [len(rows) // 4])
    return PhotoSet(from_train_and_test(LABELS, whole.take(train), whole.take(test)), place)


def _thumbnails(place: Path, side: int) -> Arrays:
    photo_set, arrays = photographs(place), {}
    with photo_set.opened() as photograph:
        for split in _SPLITS:
            names, arrays[f"{split}_y"] = getattr(photo_set.data, split)
            squares = [photos.crop_square(photograph(str(name)), side) for name in names]
            arrays[f"{split}_x"] = np.stack(squares)
    return arrays


def read(place: Path, side: int) -> Dataset:
    """The photographs, cropped to squares of `side` pixels."""
    arrays = cache.read_or_make("miml", [place], lambda: _thumbnails(place, side))
    splits = (Split(arrays[f"{s}_x"].transpose(0, 3, 1, 2), arrays[f"{s}_y"]) for s in _SPLITS)
    return Dataset(LABELS, *splits)
