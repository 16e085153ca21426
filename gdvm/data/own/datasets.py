"""Load stored own data as a `Dataset`, with the split and the backbone that its name asks for."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.data import backbones, cache, groups
from gdvm.data.backbones import Backbone, features
from gdvm.data.dataset import Dataset, Split
from gdvm.data.own import names, splits, storage, vectorizer, vocabulary
from gdvm.data.own.formats import images
from gdvm.data.own.parsed_data import ParsedData
from gdvm.errors import InputError
from gdvm.progress import Report
from gdvm.storage.cache import MemoryCache


def _bytes(data: Dataset) -> int:
    return sum(part.x.nbytes for part in (data.pool, data.validation, data.test))


# A study goes through many splits, and a class through many uploads.
_loaded = MemoryCache(500 * 10**6, _bytes)


def backbone(name: str) -> Backbone | None:
    chosen = names.parsed(name).backbone
    return backbones.named(chosen) if chosen else None


def _feature_cache_entry(name: str) -> tuple[str, str]:
    """The cache name and key of the backbone's features, which all splits share."""
    if storage.about(name).kind != "images":
        raise InputError(f"A backbone needs images, and {title(names.base(name))} has none.")
    return str(names.parsed(name)._replace(form="")), cache.key([], backbone(name), images.LARGE)


def title(name: str) -> str:
    form, network = names.parsed(name).form, backbone(name)
    suffix = {"": "", splits.EVERYTHING: ", all examples"}.get(form, f", split {form}")
    return storage.about(name).title + (f" through {network.title}" if network else "") + suffix


def is_present(name: str) -> bool:
    if not names.parsed(name).backbone:
        return storage.exists(name)
    return cache.holds(*_feature_cache_entry(name))


def ensure(name: str, report: Report) -> None:
    if not (network := backbone(name)) or cache.read(*_feature_cache_entry(name)) is not None:
        return
    from gdvm.data.backbones import networks

    report(f"Loading {network.title}", 0, 0)
    extract, parsed = networks.load(network), storage.load(name, photos=True)
    assert parsed.images is not None
    inputs = list(zip(parsed.images, parsed.photos, strict=True))
    with features.computed(
        *_feature_cache_entry(name),
        inputs,
        lambda copies: images.for_backbone(copies[0], copies[1], images.LARGE),
        extract,
        lambda _, done, total: report(f"Running {network.title}", done, total),
    ) as vectors:
        features.write(*_feature_cache_entry(name), {"x": vectors})


def _fit_steps(parsed: ParsedData, name: str, division: splits.Division) -> list[vectorizer.Step]:
    rows = np.arange(parsed.n_samples) if names.is_everything(name) else division.pool
    return vectorizer.fit(parsed.features, rows)


def _backbone_features(name: str) -> NDArray[Any]:
    if (arrays := cache.read(*_feature_cache_entry(name))) is None:
        raise InputError(
            f"The features of {title(name)} are not computed. Run `gdvm fetch {name}`."
        )
    return arrays["x"]


def _for_searches(parsed: ParsedData, name: str, division: splits.Division) -> dict[str, Any]:
    """The fields of `Dataset` that say what a study may hold out for validation."""
    if parsed.first_splits:
        return {}
    whole = groups.from_keys(parsed.groups[np.concatenate([division.pool, division.validation])])
    parts = parsed.own_parts(names.parsed(name).form)
    return {
        "groups": whole if groups.has_company(whole).any() else None,
        "has_own_validation": bool((parts == vocabulary.VALIDATION).any()),
    }


def _build(name: str) -> Dataset:
    parsed = storage.load(name)
    division = parsed.divide(names.parsed(name).form)
    if not all(map(len, division)):
        raise InputError(f"{parsed.title} has too few different examples for this split. Add more.")
    x = _backbone_features(name) if backbone(name) else parsed.images
    if x is None:
        x = vectorizer.apply(_fit_steps(parsed, name, division), parsed.features)
    return Dataset(
        parsed.classes,
        *(Split(x[rows], parsed.y[rows]) for rows in division),
        attributes=parsed.attributes.matrix if parsed.attributes else None,
        attribute_names=parsed.attributes.names if parsed.attributes else (),
        **_for_searches(parsed, name, division),
    )


def load(name: str) -> Dataset:
    if not storage.exists(name):
        raise storage.missing_error(name)
    return _loaded.get(name, lambda: _build(name))


def preprocessing(name: str) -> dict[str, Any]:
    """The part of `catalogue.preprocessing` that depends on how the data was read."""
    parsed = storage.load(name)
    division = parsed.divide(names.parsed(name).form)
    table: dict[str, Any] = {"label": list(parsed.label), "header": list(parsed.columns)}
    if parsed.attributes and parsed.attributes.shift:
        table["attribute_shift"] = list(parsed.attributes.shift)
    if parsed.images is None:
        return {"kind": "table", "columns": _fit_steps(parsed, name, division), **table}
    return {
        "kind": "images",
        "image_shape": list(parsed.images.shape[1:]),
        "ground": images.background_shade(parsed.images[division.pool[:1000]]),
        "backbone_side": images.LARGE,
        "large_copy": storage.about(name).is_photos,
        "pixels": parsed.layout and parsed.layout._asdict(),
        "white": parsed.white,
        **table,
    }


def indices(name: str) -> Dataset:
    """The data set with each input replaced by the example's index."""
    parsed = storage.load(name)
    division = parsed.divide(names.parsed(name).form)
    return Dataset(
        parsed.classes,
        *(Split(rows, parsed.y[rows]) for rows in division),
        attributes=parsed.attributes and parsed.attributes.matrix,
        **_for_searches(parsed, name, division),
    )
