"""Store own data, in a folder `own/NAME` for each data set.

It has about.json, arrays.npz, sources.json and a file for each owner.
Tables are kept before any preprocessing, since each split fits its own.
"""

import hashlib
import json
import shutil
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np

from gdvm.data import cache
from gdvm.data.grouping import copies
from gdvm.data.groups import Rows, has_company, joined_if_possible
from gdvm.data.own import names, owners
from gdvm.data.own.import_notes import listed
from gdvm.data.own.inference.attributes import Attributes
from gdvm.data.own.inference.features import Feature
from gdvm.data.own.inference.leaks import Leak
from gdvm.data.own.inference.pixels import PixelLayout
from gdvm.data.own.parsed_data import ParsedData
from gdvm.data.own.source_rows import Cells
from gdvm.errors import InputError
from gdvm.paths import home
from gdvm.storage import migrations
from gdvm.storage.atomic import replacing
from gdvm.storage.files import Arrays, write_bytes, writing_to
from gdvm.storage.reader import Format

VERSION = 2
LONGEST_TITLE = 80

_ADD_AGAIN = "Add it again on the Data page, or give its path."
_write_lock = threading.Lock()  # One owner may remove what another is adding.


class StoredData(NamedTuple):
    name: str
    title: str
    kind: str
    task: str
    n_samples: int
    is_photos: bool
    size: int
    """The size in bytes, including any backbone features computed from the data."""


class _FeatureRecord(TypedDict):
    name: str
    categories: tuple[str, ...] | None


class _OptionalAbout(TypedDict, total=False):
    white: float
    attribute_shift: tuple[float, ...]


class _Sources(TypedDict):
    columns: dict[str, list[str]]


class _About(_OptionalAbout):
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
    grouping: tuple[str, ...]
    first_splits: bool


_FORMAT = Format(
    _About,
    _ADD_AGAIN,
    arrays=("y", "parts", "groups"),
    version=VERSION,
    version_key="version",
    migrate=migrations.own_data,
)
_SOURCES = Format(_Sources, _ADD_AGAIN, version=1, version_key="version")


def folder(name: str) -> Path:
    return home() / "own" / names.base(name)


def _owner_file(name: str, owner: str) -> Path:
    return owners.path(folder(name), owner)


def _feature_files(name: str) -> list[Path]:
    return list(cache.path(name).parent.glob(f"{names.base(name)}+*"))


def _contents(parsed: ParsedData) -> tuple[dict[str, Any], Arrays]:
    record = {
        **{key: getattr(parsed, key) for key in StoredData._fields[1:-1]},
        **{key: getattr(parsed, key) for key in ("classes", "label", "columns", "header")},
        "features": [{"name": f.name, "categories": f.categories} for f in parsed.features],
        "attributes": parsed.attributes and parsed.attributes.names,
        "layout": parsed.layout and parsed.layout._asdict(),
        **({"white": parsed.white} if parsed.white else {}),
    }
    arrays = {"y": parsed.y, "parts": parsed.parts, "groups": parsed.groups}
    if parsed.images is None:
        arrays["columns"] = np.stack([feature.values for feature in parsed.features])
        for index, feature in enumerate(parsed.features):
            if feature.name in parsed.words:
                arrays[f"words_{index}"] = parsed.words[feature.name]
    else:
        arrays["images"] = parsed.images
        arrays["photos"] = np.frombuffer(b"".join(parsed.photos), np.uint8)
        arrays["photo_ends"] = np.cumsum(list(map(len, parsed.photos)))
    if parsed.attributes:
        arrays["attributes"] = parsed.attributes.matrix
        if parsed.attributes.shift:
            record["attribute_shift"] = parsed.attributes.shift
    return record, arrays


def _name_for(record: dict[str, Any], arrays: Arrays, sources_json: bytes) -> str:
    """A hash of the data, the same in every format, unless a stored copy must stay as it is."""
    digest = hashlib.sha256(json.dumps({"version": 1, **record}, indent=1).encode())
    for array in arrays.values():
        digest.update(np.ascontiguousarray(array).data)

    def name() -> str:
        return f"own-{digest.hexdigest()[:12]}"

    with suppress(OSError):  # The same examples may have come from other files or rows.
        if (folder(name()) / "sources.json").read_bytes() != sources_json:
            digest.update(sources_json)
    if arrays["parts"].any() or has_company(arrays["groups"]).any():
        with suppress(InputError):  # Arms were trained on its splits, which differ from today's.
            if _read_about(name())["first_splits"]:
                digest.update(b"format 2")
    return name()


def keep(understood: ParsedData, owner: str) -> str:
    """Store the data for this owner and return its catalogue name, which is a hash of the data."""
    if not all(map(len, understood.divide())):
        raise InputError(
            f"{understood.title} has too few different examples ({understood.n_samples}) to train "
            "on some and test on others. Give at least three of each class."
        )
    record, arrays = _contents(understood)
    text = json.dumps({"version": VERSION, **record, "grouping": understood.grouping}, indent=1)
    sources_json = json.dumps({"version": 1, "columns": understood.sources}).encode()
    destination = folder(name := _name_for(record, arrays, sources_json))
    # A leak's warning is left out, because it is found again whenever the data is opened.
    import_warnings = tuple(
        warning
        for warning in understood.warnings
        if all(warning != leak.warning for leak in understood.leaks)
    )
    with writing_to(home(), InputError), _write_lock:
        try:
            with replacing(destination / "arrays.npz") as file:  # Rewriting mends a damaged copy.
                np.savez(file, **arrays)  # type: ignore[arg-type]
            write_bytes(destination / "sources.json", sources_json)
            write_bytes(destination / "about.json", text.encode())
            owner_file = _owner_file(name, owner)
            owners.write(owner_file, owners.read(owner_file)._replace(warnings=import_warnings))
        finally:
            if not any(destination.glob("owners/*")):  # Nobody could delete what a failure leaves.
                shutil.rmtree(destination, ignore_errors=True)
    return name


def rename(name: str, owner: str, title: str) -> None:
    """Give the data a title of the owner's. An empty one brings back that of its files."""
    title = " ".join("".join(c if c.isprintable() else " " for c in title).split())
    if len(title) > LONGEST_TITLE:
        raise InputError(f"A name has {LONGEST_TITLE} characters at most. Shorten it.")
    with writing_to(home(), InputError), _write_lock:
        if not is_owned_by(name, owner):
            raise InputError("You have no such data set here. Upload it again.")
        owner_file = _owner_file(name, owner)
        owners.write(owner_file, owners.read(owner_file)._replace(title=title))


def warnings(name: str, owner: str) -> tuple[str, ...]:
    """The warnings that the owner got on importing the data, apart from those of `leaks`."""
    return owners.read(_owner_file(name, owner)).warnings


def exists(name: str) -> bool:
    return (folder(name) / "about.json").is_file()


def missing_error(name: str) -> InputError:
    return InputError(f"The data {names.base(name)} is not here any more. {_ADD_AGAIN}")


def _read_about(name: str) -> _About:
    shown = f"{names.base(name)}/about.json"
    try:
        return _FORMAT.read(folder(name) / "about.json", shown)
    except FileNotFoundError:
        raise missing_error(name) from None
    except OSError as error:
        raise _FORMAT.damaged(shown, str(error.strerror)) from None


def _read_npz(name: str, is_wanted: Callable[[str], bool]) -> Arrays:
    shown = f"{names.base(name)}/arrays.npz"
    try:
        return _FORMAT.read_npz(folder(name) / "arrays.npz", is_wanted, shown)
    except OSError as error:
        raise _FORMAT.damaged(shown, str(error.strerror)) from None


def _read_arrays(name: str, record: _About, *, photos: bool) -> Arrays:
    arrays = _read_npz(name, lambda key: photos or key != "photos")
    if (
        len(record["features"]) != len(arrays.get("columns", ()))
        or bool(record["features"]) == ("images" in arrays)
        or bool(record["attributes"]) != ("attributes" in arrays)
    ):
        shown = f"{names.base(name)}/arrays.npz"
        raise _FORMAT.damaged(shown, "its arrays are not those that about.json describes")
    return arrays


def load(name: str, *, photos: bool = False) -> ParsedData:
    """Read stored data, without its notes. The large image copies are read only with `photos`."""
    record = _read_about(name)
    arrays, attributes = _read_arrays(name, record, photos=photos), record["attributes"]
    copies = np.split(arrays["photos"], arrays["photo_ends"][:-1]) if "photos" in arrays else []
    shift = record.get("attribute_shift", ())
    columns = zip(record["features"], arrays.get("columns", ()), strict=True)
    return ParsedData(
        title=record["title"],
        header=record["header"],
        classes=record["classes"],
        label=record["label"],
        columns=record["columns"],
        y=arrays["y"],
        parts=arrays["parts"],
        groups=arrays["groups"],
        grouping=record["grouping"],
        first_splits=record["first_splits"],
        images=arrays.get("images"),
        photos=tuple(copy.tobytes() for copy in copies),
        layout=record["layout"],
        white=record.get("white"),
        features=tuple(Feature(**entry, values=values) for entry, values in columns),
        words={
            entry["name"]: arrays[f"words_{index}"]
            for index, entry in enumerate(record["features"])
            if f"words_{index}" in arrays
        },
        attributes=Attributes(attributes, arrays["attributes"], shift) if attributes else None,
    )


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


@lru_cache(256)  # A name is a hash of the data, so the answer never changes.
def leaks(name: str) -> tuple[Leak, ...]:
    return load(name).leaks if about(name).kind == "table" else ()


def without(name: str, columns: Collection[str]) -> ParsedData:
    """A stored table without these input columns, ready to be stored under a new name."""
    parsed = load(name)
    features = tuple(feature for feature in parsed.features if feature.name not in columns)
    if not features:
        raise InputError(f"{parsed.title} would have no column left to learn from. Add others.")
    copied = copies.exact(np.stack([feature.values for feature in features], axis=1))
    groups = joined_if_possible(parsed.y, parsed.groups, copied)
    return replace(
        parsed, features=features, groups=groups, first_splits=False, sources=sources(name)
    )


def grouping(name: str) -> tuple[str, ...]:
    """Sentences on which of the examples stay together in every split, and why."""
    return _read_about(name)["grouping"]


def _without_inputs(name: str) -> ParsedData:
    """The little of the stored data that its splits depend on."""
    record = _read_about(name)
    arrays = _read_npz(name, lambda key: key in (*_FORMAT.arrays, "attributes"))
    matrix = arrays.get("attributes")
    return ParsedData(
        title=record["title"],
        classes=record["classes"],
        y=arrays["y"],
        parts=arrays["parts"],
        groups=arrays["groups"],
        first_splits=record["first_splits"],
        attributes=None if matrix is None else Attributes(record["attributes"] or (), matrix, ()),
    )


@lru_cache(256)
def has_own_test(name: str) -> bool:
    """Whether the data of this name is tested on the examples that the user set aside."""
    return not names.is_everything(name) and bool(
        _without_inputs(name).own_parts(names.parsed(name).form).any()
    )


def groups_of_test(name: str) -> Rows:
    """The group of each test example."""
    parsed = _without_inputs(name)
    return parsed.groups[parsed.divide(names.parsed(name).form).test]


def about(name: str, owner: str | None = None) -> StoredData:
    """A summary of the data, under this owner's title or else one that all its owners share."""
    record, size = dict(_read_about(name)), 0
    title = (
        owners.read(_owner_file(name, owner)).title if owner else owners.shared_title(folder(name))
    )
    record["title"] = title or record["title"]
    for path in (*folder(name).glob("*.*"), *_feature_files(name)):
        with suppress(OSError):
            size += path.stat().st_size
    summary = (record[key] for key in StoredData._fields[1:-1])
    return StoredData._make([names.base(name), *summary, size])


def reading(name: str, most: int = 3) -> str:
    """Describe how a file was read, as in "label 'class', without 'id'".

    A list of more than `most` columns is cut short. Images in folders give "".
    """
    record = _read_about(name)
    label, inputs = record["label"], {feature["name"] for feature in record["features"]}
    left_out = [c for c in record["columns"] if inputs and c not in inputs and c not in label]
    parts = {"labels" if len(label) > 1 else "label": label, "without": left_out}
    return ", ".join(
        f"{word} {listed(columns, most)}" for word, columns in parts.items() if columns
    )


def is_owned_by(name: str, owner: str) -> bool:
    return names.is_own(name) and _owner_file(name, owner).is_file()


def owned_by(owner: str | None) -> list[StoredData]:
    """List an owner's data sets, the latest first. With no owner, list all of them."""
    by_time = []
    for path in (home() / "own").glob("own-*"):
        with suppress(InputError, OSError):
            dated = path if owner is None else _owner_file(path.name, owner)
            by_time.append((dated.stat().st_mtime_ns, about(path.name, owner)))
    return [stored for _, stored in sorted(by_time, reverse=True)]


def faults(owner: str) -> dict[str, str]:
    """Map the name of each of the owner's data sets that does not open to its error message."""
    errors = {}
    for path in sorted((home() / "own").glob("own-*")):
        try:
            if is_owned_by(path.name, owner):
                _read_about(path.name)
        except InputError as error:
            errors[path.name] = str(error)
    return errors


def bytes_used(owner: str | None = None) -> int:
    return sum(stored.size for stored in owned_by(owner))


def remove(name: str, owner: str) -> None:
    """Remove the owner's claim on the data, and delete its files if no other owner is left."""
    with _write_lock:
        if not is_owned_by(name, owner):
            return
        _owner_file(name, owner).unlink(missing_ok=True)
        if not any(_owner_file(name, owner).parent.iterdir()):
            shutil.rmtree(folder(name), ignore_errors=True)
            for path in _feature_files(name):
                path.unlink(missing_ok=True)
