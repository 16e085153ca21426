"""Read Animals with Attributes (AwA) 1 and 2, with the standard ten unseen classes."""

from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import cache, fileio
from gdvm.data.dataset import Dataset, Split, with_unseen_classes
from gdvm.data.photos import PhotoSet
from gdvm.data.sampling import Labels
from gdvm.errors import InputError
from gdvm.storage.files import Arrays

_TEXTS = ("classes.txt", "predicates.txt", "testclasses.txt", "predicate-matrix-continuous.txt")
_SURF_PER_CLASS = 100


class _Base(NamedTuple):
    classes: list[str]
    predicates: list[str]
    unseen: Labels
    matrix: NDArray[np.float64]

    def labels(self, names: list[str], where: Path) -> Labels:
        if unknown := set(names) - set(self.classes):
            raise InputError(
                f"{where} has the class {min(unknown)!r}, which classes.txt lacks. "
                "Use files that belong together."
            )
        return np.array([self.classes.index(name) for name in names], np.int64)


def _numbered(raw: bytes, where: str) -> list[str]:
    rows = [line.split(maxsplit=1) for line in fileio.names(raw, where)]
    if any(row[:-1] != [str(number)] for number, row in enumerate(rows, 1)):
        raise InputError(f"{where} is not lines of `NUMBER NAME`, from 1 up. {fileio.AGAIN}")
    return [name for _, name in rows]


def _base(path: Path) -> _Base:
    """Read the classes and attributes from the base archive, or from classes.txt and its folder."""
    class_file, predicate_file, test_file, matrix_file = fileio.read_named(
        path, _TEXTS, lambda f, where: (f.read(), where)
    )
    classes, predicates, matrix = (
        _numbered(*class_file),
        _numbered(*predicate_file),
        fileio.numbers(*matrix_file),
    )
    known = matrix >= 0
    if matrix.shape != (len(classes), len(predicates)):
        raise InputError(
            f"{matrix_file[1]} has {len(matrix)} rows of {matrix.shape[1]}, but "
            f"{len(classes)} classes and {len(predicates)} predicates are listed. "
            f"One of the three is cut short. {fileio.AGAIN}"
        )
    if not (known | (matrix == -1)).all() or not known.any(axis=0).all():
        raise InputError(f"{matrix_file[1]} must hold strengths from 0 up, or -1. {fileio.AGAIN}")
    unseen = set(fileio.names(*test_file))
    if not unseen <= set(classes) or len(unseen) != len(classes) // 5:
        raise InputError(
            f"{test_file[1]} must name a fifth of those in classes.txt. {fileio.AGAIN}"
        )
    filled = np.where(known, matrix, matrix.mean(axis=0, where=known))
    return _Base(classes, predicates, np.array(sorted(map(classes.index, unseen))), filled)


def _divide(base: _Base, x: NDArray[Any], y: Labels, where: Path) -> Dataset:
    all_classes = np.arange(len(base.classes))
    if len(x) != len(y) or not np.array_equal(np.unique(y), all_classes):
        raise InputError(
            f"{where} must hold examples of each of the {len(all_classes)} classes, with one label "
            f"each; it has {len(x)} examples, {len(y)} labels and {len(np.unique(y))} classes. "
            f"{fileio.AGAIN}"
        )
    classes = tuple(name.replace("+", " ") for name in base.classes)
    return with_unseen_classes(classes, Split(x, y), base.unseen, base.matrix, base.predicates)


def _is_vector(name: PurePosixPath) -> bool:
    return name.suffix == ".txt" and name.stem.rpartition("_")[0] == name.parent.name != ""


def _vectors(path: Path) -> Arrays:
    """Read AwA 1's features, from a file CLASS/CLASS_NUMBER.txt for each image."""
    vectors = {}
    with fileio.explaining_errors(path):
        for name, file in fileio.members(path, _is_vector):
            vectors[name] = fileio.numbers(file.read(), path / name).ravel().astype(np.float32)
    if not vectors:
        raise InputError(f"{path} has no files CLASS/CLASS_NUMBER.txt. {fileio.AGAIN}")
    names = sorted(vectors)
    shortest = min(names, key=lambda name: len(vectors[name]))
    if len(vectors[shortest]) < max(map(len, vectors.values())):
        raise InputError(f"{path / shortest} has fewer numbers than others. {fileio.AGAIN}")
    x = np.stack([vectors[name] for name in names])
    return {"x": x, "names": np.array([name.parent.name for name in names])}


def read_awa1(base_path: Path, features: Path) -> Dataset:
    base, arrays = (
        _base(base_path),
        cache.read_or_make("awa1", [features], lambda: _vectors(features)),
    )
    return _divide(base, arrays["x"], base.labels(arrays["names"].tolist(), features), features)


def _matrix(path: Path) -> Arrays:
    x, y = fileio.read_named(path, ("AwA2-features.txt", "AwA2-labels.txt"), fileio.numbers)
    if y.shape[1] != 1 or (y % 1).any():
        raise InputError(f"{path}: AwA2-labels.txt is not a class on each line. {fileio.AGAIN}")
    return {"x": x.astype(np.float32), "y": y[:, 0].astype(np.int64) - 1}


def read_awa2(base_path: Path, features: Path) -> Dataset:
    base, arrays = (
        _base(base_path),
        cache.read_or_make("awa2", [features], lambda: _matrix(features)),
    )
    return _divide(base, arrays["x"], arrays["y"], features)


def photographs(base_path: Path, place: Path) -> PhotoSet:
    """List AwA 2's images, which are named CLASS/NAME.jpg."""
    base = _base(base_path)
    with fileio.explaining_errors(place):
        names = sorted(name for name, _ in fileio.members(place, lambda n: n.suffix == ".jpg"))
    y = base.labels([name.parent.name for name in names], place)
    return PhotoSet(_divide(base, np.array(list(map(str, names))), y, place), place)


def _packed(path: Path, base: _Base) -> tuple[NDArray[Any], Labels]:
    try:
        with (
            fileio.explaining_errors(path),
            path.open("rb") as raw,
            np.lib.npyio.NpzFile(raw, allow_pickle=False) as file,
        ):
            counts, y, names = file["X"], file["y"], file["class_names"].tolist()
        if counts.ndim == 2 and y.ndim == 1 and y.dtype.kind in "iu" and names == base.classes:
            return counts.astype(np.float64), y.astype(np.int64)
    except InputError:
        raise
    except (KeyError, ValueError):
        pass
    raise InputError(
        f"{path} must hold plain arrays: X, y, and class_names as in classes.txt. {fileio.AGAIN}"
    )


def surf(base_path: Path, features: Path) -> Dataset:
    """Read the SURF histograms of each class's first images: normalised, square-rooted, centred."""
    base = _base(base_path)
    if features.suffix == ".npz":
        counts, y = _packed(features, base)
    else:
        arrays = cache.read_or_make("awa-surf", [features], lambda: _vectors(features))
        y = base.labels(arrays["names"].tolist(), features)
        rows = np.concatenate([np.flatnonzero(y == n)[:_SURF_PER_CLASS] for n in np.unique(y)])
        counts, y = arrays["x"][rows].astype(np.float64), y[rows]
    if not (np.isfinite(counts) & (counts >= 0)).all():
        raise InputError(f"{features} holds values that are not counts. {fileio.AGAIN}")
    sums = counts.sum(axis=1, keepdims=True)
    x = np.sqrt(counts / np.where(sums > 0, sums, 1))
    x -= x[~np.isin(y, base.unseen)].mean(axis=0)
    return _divide(base, x.astype(np.float32), y, features)
