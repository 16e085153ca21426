"""Load stored own data as a `Dataset`, with the split and the backbone that its name asks for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.data import cache
from gdvm.data.backbones import BACKBONES, Backbone, features
from gdvm.data.dataset import Dataset, Split
from gdvm.data.own import names, splits, storage, vectorizer
from gdvm.data.own.formats import images
from gdvm.data.own.parsed_data import ParsedData
from gdvm.errors import InputError, check_choice
from gdvm.progress import Report
from gdvm.storage.cache import MemoryCache


def _bytes(data: Dataset) -> int:
    return sum(part.x.nbytes for part in (data.pool, data.validation, data.test))


# A study goes through many splits, and a class through many uploads.
_loaded = MemoryCache(500 * 10**6, _bytes)


def backbone(name: str) -> Backbone | None:
    chosen = names.parsed(name).backbone
    return BACKBONES[check_choice("The backbone", chosen, BACKBONES)] if chosen else None


def _cached(name: str) -> tuple[str, str]:
    """The name and key of the features, which all splits share since nothing is fitted."""
    if storage.about(name).kind != "images":
        raise InputError(f"A backbone needs images, and {title(names.base(name))} has none.")
    return str(names.parsed(name)._replace(form="")), cache.key([], backbone(name), images.LARGE)


def title(name: str) -> str:
    form, through = names.parsed(name).form, backbone(name)
    which = {"": "", splits.EVERYTHING: ", all examples"}.get(form, f", split {form}")
    return storage.about(name).title + (f" through {through.title}" if through else "") + which


def is_present(name: str) -> bool:
    if not names.parsed(name).backbone:
        return storage.exists(name)
    return cache.read(*_cached(name), only=()) is not None


def ensure(name: str, report: Report) -> None:
    if not (through := backbone(name)) or cache.read(*_cached(name)) is not None:
        return
    from gdvm.data.backbones import networks

    report(f"Loading {through.title}", 0, 0)
    extract, found = networks.load(through), storage.restored(name, photos=True)
    assert found.images is not None
    inputs = list(zip(found.images, found.photos, strict=True))
    with features.computed(
        *_cached(name),
        inputs,
        lambda copies: images.for_backbone(copies[0], copies[1], images.LARGE),
        extract,
        lambda _, done, total: report(f"Running {through.title}", done, total),
    ) as vectors:
        features.write(*_cached(name), {"x": vectors})


def _steps(found: ParsedData, name: str, division: splits.Division) -> list[vectorizer.Step]:
    rows = np.arange(found.n_samples) if names.is_everything(name) else division.pool
    return vectorizer.fit(found.features, rows)


def _vectors(name: str) -> NDArray[Any]:
    if (arrays := cache.read(*_cached(name))) is None:
        raise InputError(
            f"The features of {title(name)} are not computed. Run `gdvm fetch {name}`."
        )
    return arrays["x"]


def _built(name: str) -> Dataset:
    found = storage.restored(name)
    division = found.divide(names.parsed(name).form)
    if not all(map(len, division)):
        raise InputError(f"{found.title} has too few different examples for this split. Add more.")
    if found.attributes and names.is_everything(name):
        raise InputError(f"Zero-shot data needs classes to stay unseen. Use {names.base(name)}.")
    x = _vectors(name) if backbone(name) else found.images
    if x is None:
        x = vectorizer.apply(_steps(found, name, division), found.features)
    return Dataset(
        found.classes,
        *(Split(x[rows], found.y[rows]) for rows in division),
        attributes=found.attributes.matrix if found.attributes else None,
        attribute_names=found.attributes.names if found.attributes else (),
    )


def load(name: str) -> Dataset:
    if not storage.exists(name):
        raise storage.gone(name)
    return _loaded.get(name, lambda: _built(name))


def preprocessing(name: str) -> dict[str, Any]:
    """The part of `catalogue.preprocessing` that depends on how the data was read."""
    found = storage.restored(name)
    division = found.divide(names.parsed(name).form)
    table = {"label": list(found.label), "header": list(found.columns), "named": found.header}
    if found.images is None:
        return {"kind": "table", "columns": _steps(found, name, division), **table}
    return {
        "kind": "images",
        "image_shape": list(found.images.shape[1:]),
        "ground": images.ground(found.images[division.pool[:1000]]),
        "backbone_side": images.LARGE,
        "large_copy": storage.about(name).is_photos,
        "pixels": found.layout and found.layout._asdict(),
        "white": found.white,
        **table,
    }


def indices(name: str) -> Dataset:
    """The data set with each example's index in the place of its input."""
    found = storage.restored(name)
    parts = (Split(rows, found.y[rows]) for rows in found.divide(names.parsed(name).form))
    return Dataset(found.classes, *parts, attributes=found.attributes and found.attributes.matrix)
