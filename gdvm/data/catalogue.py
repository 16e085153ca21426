"""The data sets that can be asked for by name."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import awa, composites, mulan, official, toys
from gdvm.data.dataset import Dataset, Split
from gdvm.data.sampling import Labels
from gdvm.data.sources import File, Source
from gdvm.errors import InputError
from gdvm.paths import ASSETS

POOL, VALIDATION, TEST = 3000, 1000, 1000


class Entry(NamedTuple):
    title: str
    load: Callable[..., Dataset]
    source: Source | None = None


def _divide(x: NDArray[Any], y: Labels, classes: tuple[str, ...]) -> Dataset:
    """Cut examples that are already in stratified order."""
    cuts = [POOL, POOL + VALIDATION]
    return Dataset(classes, *map(Split, np.split(x, cuts), np.split(y, cuts)))


def _bundled(name: str) -> Dataset:
    with np.load(ASSETS / "data" / f"{name}.npz", allow_pickle=False) as file:
        classes = tuple(map(str, file["classes"]))
        return _divide(file["x"][:, None], file["y"].astype(np.int64), classes)


def _generated(place: Callable[[Labels, np.random.Generator], toys.Points], names: str) -> Dataset:
    y = np.arange(POOL + VALIDATION + TEST, dtype=np.int64) % len(names)
    return _divide(place(y, np.random.default_rng(0)).astype(np.float32), y, tuple(names))


def _composed(make: Callable[[Dataset], Dataset]) -> Dataset:
    return make(_bundled("fashion-small"))


def _files(folder: str, *names: str) -> Source:
    return Source(folder, tuple(map(File, names)))


CATALOGUE: dict[str, Entry] = {
    "mnist-small": Entry("MNIST digits", partial(_bundled, "mnist-small")),
    "fashion-small": Entry("Fashion-MNIST", partial(_bundled, "fashion-small")),
    "moons": Entry("Two moons", partial(_generated, toys.moons, "AB")),
    "spirals": Entry("Three spirals", partial(_generated, toys.spirals, "ABC")),
    "blobs": Entry("Overlapping blobs", partial(_generated, toys.blobs, "ABCD")),
    "fashion-shelves": Entry("Several items (multi-label)", partial(_composed, composites.shelves)),
    "fashion-dyed": Entry("Dyed items (zero-shot)", partial(_composed, composites.dyed)),
    "mnist": Entry(
        "MNIST, all digits", official.mnist, _files("mnist", "train-images-idx3-ubyte.gz")
    ),
    "cifar10-jpeg": Entry(
        "CIFAR-10, JPEG copy", official.cifar10_jpeg, _files("cifar10", "cifar10-jpeg.tar.xz")
    ),
    "scene": Entry(
        "Scene (multi-label)",
        mulan.read,
        _files("scene", "scene-train.arff.gz", "scene-test.arff.gz", "scene.xml"),
    ),
    "corel5k": Entry(
        "Corel5k (multi-label)",
        mulan.read,
        _files("corel5k", "Corel5k-train-sparse.arff", "Corel5k-test-sparse.arff", "Corel5k.xml"),
    ),
    "awa-surf": Entry(
        "AwA, SURF features (zero-shot)",
        awa.surf,
        _files("awa", "classes.txt", "awa_features_100_per_class.npz"),
    ),
}


@cache
def load(name: str) -> Dataset:
    if name not in CATALOGUE:
        raise InputError(f"There is no data set {name!r}. Choose one of {', '.join(CATALOGUE)}.")
    _, read, source = CATALOGUE[name]
    return read(*source.paths(name)) if source else read()


def title(name: str) -> str:
    return CATALOGUE[name].title if name in CATALOGUE else name


def is_present(name: str) -> bool:
    """Whether `load` would find its files. It does not read them."""
    return name in CATALOGUE and not ((source := CATALOGUE[name].source) and source.missing())
