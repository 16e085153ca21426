"""The catalogue of data sets that can be loaded by name, as they are or as BASE+BACKBONE.

It also loads the users' own data, under the names that `own.keep` returns.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import backbones, composites, download, toys
from gdvm.data import cache as disk
from gdvm.data.backbones import Backbone, features
from gdvm.data.dataset import Dataset, Split
from gdvm.data.own import about, datasets, is_own, reading, vectorizer
from gdvm.data.own.formats import images
from gdvm.data.photos import PhotoSet
from gdvm.data.published import awa, cifar, idx, locations, miml, mulan, nuswide
from gdvm.data.sampling import Labels
from gdvm.data.sources import PublishedSource
from gdvm.errors import InputError
from gdvm.paths import ASSETS
from gdvm.progress import Report

POOL, VALIDATION, TEST = 3000, 1000, 1000

_NO_FILES = PublishedSource("", ())


class Entry(NamedTuple):
    title: str
    load: Callable[..., Dataset]
    """The loader, which takes the path of each of the source's files."""
    source: PublishedSource | None = None
    side: int | None = None
    """The side in pixels at which a backbone sees the images. None if there are no images."""
    photographs: tuple[Callable[..., PhotoSet], PublishedSource] | None = None
    """The loader and source of the original photographs, if `load` gives features or thumbnails."""
    task: str = "multiclass"


def _divide(x: NDArray[Any], y: Labels, classes: tuple[str, ...]) -> Dataset:
    """Split examples that are already in stratified order."""
    cuts = [POOL, POOL + VALIDATION]
    return Dataset(classes, *map(Split, np.split(x, cuts), np.split(y, cuts)))


def _bundled(name: str) -> Dataset:
    with np.load(ASSETS / "data" / f"{name}.npz", allow_pickle=False) as file:
        classes = tuple(map(str, file["classes"]))
        return _divide(file["x"][:, None], file["y"].astype(np.int64), classes)


def _generated(
    generate: Callable[[Labels, np.random.Generator], toys.Points], names: str
) -> Dataset:
    y = np.arange(POOL + VALIDATION + TEST, dtype=np.int64) % len(names)
    return _divide(generate(y, np.random.default_rng(0)).astype(np.float32), y, tuple(names))


def _composed(make: Callable[[Dataset], Dataset]) -> Dataset:
    return make(_bundled("fashion-small"))


def _mnist(*paths: Path) -> Dataset:
    return idx.read(tuple("0123456789"), *paths)


def _fashion(*paths: Path) -> Dataset:
    return idx.read(_bundled("fashion-small").classes, *paths)


CATALOGUE: dict[str, Entry] = {
    "mnist-small": Entry("MNIST digits", partial(_bundled, "mnist-small"), side=112),
    "fashion-small": Entry("Fashion-MNIST", partial(_bundled, "fashion-small"), side=112),
    "moons": Entry("Two moons", partial(_generated, toys.moons, "AB")),
    "spirals": Entry("Three spirals", partial(_generated, toys.spirals, "ABC")),
    "blobs": Entry("Overlapping blobs", partial(_generated, toys.blobs, "ABCD")),
    "fashion-shelves": Entry(
        "Several items (multi-label)",
        partial(_composed, composites.shelves),
        side=112,
        task="multilabel",
    ),
    "fashion-dyed": Entry(
        "Dyed items (zero-shot)", partial(_composed, composites.dyed), side=112, task="zeroshot"
    ),
    "mnist": Entry("MNIST, all digits", _mnist, locations.MNIST, 224),
    "fashion-mnist": Entry("Fashion-MNIST, all items", _fashion, locations.FASHION, 224),
    "cifar10": Entry("CIFAR-10", cifar.binary, locations.CIFAR10, 224),
    "cifar10-png": Entry("CIFAR-10, cyizhuo’s PNG copy", cifar.png, locations.CIFAR10_PNG, 224),
    "cifar10-jpeg": Entry("CIFAR-10, JPEG copy", cifar.jpeg, locations.CIFAR10_JPEG, 224),
    "cifar10-jpeg-small": Entry(
        "CIFAR-10, 2,000 JPEGs", cifar.jpeg_small, locations.CIFAR10_JPEG, 112
    ),
    "cifar100-zeroshot": Entry(
        "CIFAR-100 (zero-shot)", cifar.zero_shot, locations.CIFAR100, 224, task="zeroshot"
    ),
    "cifar100-zeroshot-small": Entry(
        "CIFAR-100, 3,000 photos (zero-shot)",
        partial(cifar.zero_shot, per_class=30),
        locations.CIFAR100,
        224,
        task="zeroshot",
    ),
    "miml": Entry(
        "MIML scenes (multi-label)",
        partial(miml.read, side=images.SMALL),
        locations.MIML,
        224,
        (miml.photographs, locations.MIML),
        task="multilabel",
    ),
    "scene": Entry(
        "Scene (multi-label)",
        partial(mulan.read, rows=(1211, 1196)),
        locations.SCENE,
        task="multilabel",
    ),
    "corel5k": Entry(
        "Corel5k (multi-label)",
        partial(mulan.read, rows=(4500, 500)),
        locations.COREL5K,
        task="multilabel",
    ),
    "nuswide-lite": Entry(
        "NUS-WIDE (multi-label)",
        nuswide.read,
        locations.NUSWIDE,
        224,
        (nuswide.photographs, locations.NUSWIDE_IMAGES),
        task="multilabel",
    ),
    "awa-surf": Entry("AwA, SURF (zero-shot)", awa.surf, locations.AWA_SURF, task="zeroshot"),
    "awa1": Entry("AwA 1 (zero-shot)", awa.read_awa1, locations.AWA1, task="zeroshot"),
    "awa2": Entry(
        "AwA 2 (zero-shot)",
        awa.read_awa2,
        locations.AWA2,
        224,
        (awa.photographs, locations.AWA2_IMAGES),
        task="zeroshot",
    ),
}

_provided: dict[str, Dataset] = {}


class _Request(NamedTuple):
    """The catalogue entry and the backbone that a name asks for."""

    name: str
    entry: Entry
    backbone: Backbone | None

    @property
    def source(self) -> PublishedSource:
        if self.backbone and self.entry.photographs:
            return self.entry.photographs[1]
        return self.entry.source or _NO_FILES

    def read(self) -> Dataset:
        self.source.check(self.name)
        return self.entry.load(*self.source.paths(self.name))

    def images(self) -> Dataset | PhotoSet:
        if self.entry.photographs:
            return self.entry.photographs[0](*self.source.paths(self.name))
        return self.read()

    def key(self) -> str:
        """The cache key of the backbone's features."""
        bundled = None if self.entry.source else load(self.name.partition("+")[0]).fingerprint
        return disk.key(self.source.paths(self.name), bundled, self.backbone, self.entry.side)


def _request(name: str) -> _Request:
    base, plus, backbone = name.partition("+")
    if base not in CATALOGUE:
        raise InputError(f"There is no data set {base!r}. Choose one of {', '.join(CATALOGUE)}.")
    network = backbones.named(backbone) if plus else None
    if plus and not CATALOGUE[base].side:
        raise InputError(f"A backbone needs images, and {base} has none. Leave out +{backbone}.")
    return _Request(name, CATALOGUE[base], network)


def check_name(name: str) -> None:
    """Raise an `InputError` unless the catalogue has this name. Its files may be missing."""
    _request(name)


def is_bundled(name: str) -> bool:
    """Whether the data set ships with the package, or is made from one that does."""
    return not is_own(name) and _request(name).entry.source is None


def task(name: str) -> str:
    """The task of the data set, which is not loaded for this."""
    if name in _provided:
        return _provided[name].task
    return about(name).task if is_own(name) else _request(name).entry.task


def title(name: str) -> str:
    """The data set's title. For an unknown name, it is the name itself."""
    try:
        if is_own(name):
            return datasets.title(name)
        _, entry, backbone = _request(name)
    except InputError:
        return name
    return f"{entry.title} through {backbone.title}" if backbone else entry.title


def full_title(name: str) -> str:
    """The title, and for own data how it was read, since one file can be read in several ways."""
    with suppress(InputError):
        if is_own(name) and (description := reading(name)):
            return f"{title(name)} ({description})"
    return title(name)


def is_present(name: str) -> bool:
    """Whether `load` would find its files. It does not read them."""
    if name in _provided:
        return True
    try:
        if is_own(name):
            return datasets.is_present(name)
        request = _request(name)
        paths = request.source.paths(name)
        if not request.backbone:
            return True
        if any(path.is_dir() for path in paths) or not disk.exists(name):
            return disk.exists(name)  # A folder's key would mean looking at each image.
        return disk.holds(name, request.key())
    except (InputError, OSError):
        return False


def load(name: str) -> Dataset:
    """Load a data set from this machine, without downloading it or running a backbone."""
    if name in _provided:
        return _provided[name]
    return datasets.load(name) if is_own(name) else _published(name)


@cache
def _published(name: str) -> Dataset:
    request = _request(name)
    if not request.backbone:
        return request.read()
    if (data := features.read(name, request.key())) is None:
        raise InputError(
            f"The features of {name} are not computed yet, or its files have changed. "
            f"Run `gdvm fetch {name}`."
        )
    return data


load.cache_clear = _published.cache_clear  # type: ignore[attr-defined]


def preprocessing(name: str) -> dict[str, Any]:
    """Describe how files become this data set's inputs, in JSON values for `inputs.read`."""
    data = load(name)
    base, _, backbone = name.partition("+")
    by_kind: dict[str, Any] = {"kind": "vectors"}
    if is_own(name):
        by_kind = datasets.preprocessing(name)
    elif data.is_images or backbone:
        entry = CATALOGUE.get(base)
        x = None if entry and entry.photographs else load(base).pool.x[:1000]
        by_kind = {
            "kind": "images",
            "image_shape": [3, images.SMALL, images.SMALL] if x is None else list(x.shape[1:]),
            "ground": None if x is None else images.background_shade(x),
            "backbone_side": entry and entry.side,
            "large_copy": x is None,
        }
    return {
        "version": vectorizer.VERSION,
        "task": data.task,
        "classes": list(data.classes),
        "shape": list(data.input_shape),
        "backbone": backbone or None,
        **by_kind,
    }


def provide(name: str, data: Dataset) -> None:
    """Make `load` return `data`, in a process that was sent the data and has no files."""
    _provided[name] = data


def ensure(name: str, report: Report) -> None:
    """Download and compute whatever `load` lacks, and check that it then loads."""
    if is_own(name):
        datasets.ensure(name, report)
        load(name)
        return
    request = _request(name)
    if not request.backbone:
        download.fetch(name, request.source, report)
    elif request.source.missing() or features.read(name, request.key()) is None:
        from gdvm.data.backbones import networks

        request.source.check_obtainable(name)
        report(f"Loading {request.backbone.title}", 0, 0)
        extract = networks.load(request.backbone)  # This may fail, so before a long download.
        download.fetch(name, request.source, report)
        key, side = request.key(), request.entry.side or 0
        features.compute(name, key, request.images(), side, extract, report)
    if request.source.files:
        report(f"Reading {name}", 0, 0)
    load(name)
