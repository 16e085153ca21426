"""The data sets that can be asked for by name."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import composites, official, toys
from gdvm.data.dataset import Dataset, Split
from gdvm.data.sampling import Labels
from gdvm.errors import InputError
from gdvm.paths import ASSETS

POOL, VALIDATION, TEST = 3000, 1000, 1000


class Entry(NamedTuple):
    title: str
    load: Callable[[], Dataset]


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


CATALOGUE: dict[str, Entry] = {
    "mnist-small": Entry("MNIST digits", partial(_bundled, "mnist-small")),
    "fashion-small": Entry("Fashion-MNIST", partial(_bundled, "fashion-small")),
    "moons": Entry("Two moons", partial(_generated, toys.moons, "AB")),
    "spirals": Entry("Three spirals", partial(_generated, toys.spirals, "ABC")),
    "blobs": Entry("Overlapping blobs", partial(_generated, toys.blobs, "ABCD")),
    "fashion-shelves": Entry("Several items (multi-label)", partial(_composed, composites.shelves)),
    "fashion-dyed": Entry("Dyed items (zero-shot)", partial(_composed, composites.dyed)),
    "mnist": Entry("MNIST, all digits", official.mnist),
    "cifar10-jpeg": Entry("CIFAR-10, JPEG copy", official.cifar10_jpeg),
}


@cache
def load(name: str) -> Dataset:
    if name not in CATALOGUE:
        raise InputError(f"There is no data set {name!r}. Choose one of {', '.join(CATALOGUE)}.")
    return CATALOGUE[name].load()
