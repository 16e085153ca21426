"""Own data in the store: a folder `own/NAME` for each data set.

It has about.json, arrays.npz, sources.json and a file for each owner.
Tables are kept before any preprocessing, since each split fits its own.
"""

import hashlib
import json
import shutil
import threading
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np

from gdvm.data import cache
from gdvm.data.own import names
from gdvm.data.own.import_notes import listed
from gdvm.data.own.inference.attributes import Attributes
from gdvm.data.own.inference.features import Feature
from gdvm.data.own.inference.leaks import Leak
from gdvm.data.own.inference.pixels import PixelLayout
from gdvm.data.own.parsed_data import ParsedData
from gdvm.data.own.source_rows import Cells
from gdvm.errors import InputError
from gdvm.paths import home
from gdvm.storage.atomic import replacing
from gdvm.storage.files import Arrays, write_bytes, writing_to
from gdvm.storage.reader import Format

VERSION = 1

_AGAIN = "Add it again on the Data page, or give its path."
_changing = threading.Lock()  # One owner may remove what another is adding.


class StoredData(NamedTuple):
    name: str
    title: str
    kind: str
    task: str
    n_samples: int
    is_photos: bool
    size: int
    """In bytes, with any features computed from it."""


class _FeatureRecord(TypedDict):
    name: str
    categories: tuple[str, ...] | None


class _Optional(TypedDict, total=False):
    white: float


class _Sources(TypedDict):
    columns: dict[str, list[str]]


class _About(_Optional):
    title: str
    kind: str
    task: str
    n_samples: int
    is_photos: bool
    classes: tuple[str, ...]
    label: tuple[str, ...]
    columns: tuple[str, ...]
    header: bool | None
    features: list[_FeatureRecord]
    attributes: tuple[str, ...] | None
    layout: PixelLayout | None


_FORMAT = Format(
    _About, _AGAIN, arrays=("y", "parts", "groups"), version=VERSION, version_key="version"
)
_SOURCES = Format(_Sources, _AGAIN, version=VERSION, version_key="version")


def folder(name: str) -> Path:
    return home() / "own" / names.base(name)


def _claim(name: str, owner: str) -> Path:
    return folder(name) / "owners" / hashlib.sha256(owner.encode()).hexdigest()[:24]


def _features(name: str) -> list[Path]:
    return list(cache.path(name).parent.glob(f"{names.base(name)}+*"))


def _contents(found: ParsedData) -> tuple[dict[str, Any], Arrays]:
    described = {
        "version": VERSION,
        **{key: getattr(found, key) for key in StoredData._fields[1:-1]},
        **{key: getattr(found, key) for key in ("classes", "label", "columns", "header")},
        "features": [{"name": f.name, "categories": f.categories} for f in found.features],
        "attributes": found.attributes and found.attributes.names,
        "layout": found.layout and found.layout._asdict(),
        **({"white": found.white} if found.white else {}),
    }
    arrays = {"y": found.y, "parts": found.parts, "groups": found.groups}
    if found.images is None:
        arrays["columns"] = np.stack([feature.values for feature in found.features])
    else:
        arrays["images"] = found.images
        arrays["photos"] = np.frombuffer(b"".join(found.photos), np.uint8)
        arrays["photo_ends"] = np.cumsum(list(map(len, found.photos)))
    if found.attributes:
        arrays["attributes"] = found.attributes.matrix
    return described, arrays


def keep(understood: ParsedData, owner: str) -> str:
    """Store it for this owner, and give its catalogue name. The same data has the same name."""
    if not all(map(len, understood.divide())):
        raise InputError(
            f"{understood.title} has too few different examples ({understood.n_samples}) to train "
            "on some and test on others. Give at least three of each class."
        )
    described, arrays = _contents(understood)
    text = json.dumps(described, indent=1).encode()
    digest = hashlib.sha256(text)
    for array in arrays.values():
        digest.update(np.ascontiguousarray(array).data)
    listing = json.dumps({"version": VERSION, "columns": understood.sources}).encode()
    # The same examples under other names or row numbers must not take over those of a stored copy.
    with suppress(OSError):
        if (folder(f"own-{digest.hexdigest()[:12]}") / "sources.json").read_bytes() != listing:
            digest.update(listing)
    place = folder(name := f"own-{digest.hexdigest()[:12]}")
    with writing_to(home(), InputError), _changing:
        try:
            with replacing(place / "arrays.npz") as file:  # Always: it mends a damaged copy.
                np.savez(file, **arrays)  # type: ignore[arg-type]
            write_bytes(place / "sources.json", listing)
            write_bytes(place / "about.json", text)
            write_bytes(_claim(name, owner), b"")
        finally:
            if not any(place.glob("owners/*")):  # Nobody could delete what a failure leaves.
                shutil.rmtree(place, ignore_errors=True)
    return name


def exists(name: str) -> bool:
    return (folder(name) / "about.json").is_file()


def gone(name: str) -> InputError:
    return InputError(f"The data {names.base(name)} is not here any more. {_AGAIN}")


def _described(name: str) -> _About:
    shown = f"{names.base(name)}/about.json"
    try:
        return _FORMAT.read(folder(name) / "about.json", shown)
    except FileNotFoundError:
        raise gone(name) from None
    except OSError as error:
        raise _FORMAT.damaged(shown, str(error.strerror)) from None


def _arrays(name: str, described: _About, *, photos: bool) -> Arrays:
    path, shown = folder(name) / "arrays.npz", f"{names.base(name)}/arrays.npz"
    try:
        arrays = _FORMAT.read_npz(path, lambda key: photos or key != "photos", shown)
    except OSError as error:
        raise _FORMAT.damaged(shown, str(error.strerror)) from None
    if (
        len(described["features"]) != len(arrays.get("columns", ()))
        or bool(described["features"]) == ("images" in arrays)
        or bool(described["attributes"]) != ("attributes" in arrays)
    ):
        raise _FORMAT.damaged(shown, "its arrays are not those that about.json describes")
    return arrays


def restored(name: str, *, photos: bool = False) -> ParsedData:
    """Without the notes, and without the large copies unless they are asked for."""
    described = _described(name)
    arrays, attributes = _arrays(name, described, photos=photos), described["attributes"]
    copies = np.split(arrays["photos"], arrays["photo_ends"][:-1]) if "photos" in arrays else []
    columns = zip(described["features"], arrays.get("columns", ()), strict=True)
    found = ParsedData(
        title=described["title"],
        header=described["header"],
        classes=described["classes"],
        label=described["label"],
        columns=described["columns"],
        y=arrays["y"],
        parts=arrays["parts"],
        images=arrays.get("images"),
        photos=tuple(copy.tobytes() for copy in copies),
        layout=described["layout"],
        white=described.get("white"),
        features=tuple(Feature(**entry, values=values) for entry, values in columns),
        attributes=Attributes(attributes, arrays["attributes"]) if attributes else None,
    )
    vars(found)["groups"] = arrays["groups"]  # In the place of working them out again.
    return found


def sources(name: str) -> Cells:
    """Each example's file or row, and its names. Data from the first release has none."""
    try:
        shown = f"{names.base(name)}/sources.json"
        columns = _SOURCES.read(folder(name) / "sources.json", shown)["columns"]
    except OSError:
        return {}
    if {*map(len, columns.values())} - {about(name).n_samples}:
        raise _SOURCES.damaged(shown, "it does not have an entry for each example")
    return columns


@lru_cache(32)  # A name is a hash of the data, so the answer never changes.
def leaks(name: str) -> tuple[Leak, ...]:
    return restored(name).leaks if about(name).kind == "table" else ()


def without(name: str, columns: Collection[str]) -> ParsedData:
    """A stored table with fewer input columns, to be kept under a name of its own."""
    found = restored(name)
    features = tuple(feature for feature in found.features if feature.name not in columns)
    if not features:
        raise InputError(f"{found.title} would have no column left to learn from. Add others.")
    return replace(found, features=features, sources=sources(name))


def about(name: str) -> StoredData:
    described, size = dict(_described(name)), 0
    for path in (*folder(name).glob("*.*"), *_features(name)):
        with suppress(OSError):
            size += path.stat().st_size
    summary = (described[key] for key in StoredData._fields[1:-1])
    return StoredData._make([names.base(name), *summary, size])


def reading(name: str, most: int = 3) -> str:
    """What tells two readings of one file apart, as in "label 'class', without 'id'".

    A list of more than `most` columns is cut short. Images in folders have no such words.
    """
    described = _described(name)
    label, inputs = described["label"], {feature["name"] for feature in described["features"]}
    left_out = [c for c in described["columns"] if inputs and c not in inputs and c not in label]
    parts = {"labels" if len(label) > 1 else "label": label, "without": left_out}
    return ", ".join(f"{word} {listed(each, most)}" for word, each in parts.items() if each)


def is_owned_by(name: str, owner: str) -> bool:
    return names.is_own(name) and _claim(name, owner).is_file()


def owned_by(owner: str | None) -> list[StoredData]:
    """The latest first. With no owner, all data."""
    found = []
    for path in (home() / "own").glob("own-*"):
        with suppress(InputError, OSError):
            dated = path if owner is None else _claim(path.name, owner)
            found.append((dated.stat().st_mtime_ns, about(path.name)))
    return [kept for _, kept in sorted(found, reverse=True)]


def faults(owner: str) -> dict[str, str]:
    """Why each of the owner's data sets that `owned_by` leaves out does not open, by its name."""
    found = {}
    for path in sorted((home() / "own").glob("own-*")):
        try:
            if is_owned_by(path.name, owner):
                _described(path.name)
        except InputError as error:
            found[path.name] = str(error)
    return found


def bytes_used(owner: str | None = None) -> int:
    return sum(kept.size for kept in owned_by(owner))


def remove(name: str, owner: str) -> None:
    """The files go with their last owner."""
    with _changing:
        if not is_owned_by(name, owner):
            return
        _claim(name, owner).unlink(missing_ok=True)
        if not any(_claim(name, owner).parent.iterdir()):
            shutil.rmtree(folder(name), ignore_errors=True)
            for path in _features(name):
                path.unlink(missing_ok=True)
