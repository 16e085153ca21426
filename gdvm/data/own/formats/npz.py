"""Read NumPy's .npz with X and y, or x_train, y_train, x_test and y_test. Nothing is unpickled."""

import io
import math
import zipfile
import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from gdvm.data import charset
from gdvm.data.own import limits, vocabulary
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats.files import Unreadable
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.raw_table import Column, RawTable, cell_text, row_numbers, unique_names
from gdvm.errors import InputError
from gdvm.storage.files import Arrays

_INPUTS = {"x", "data", "features", "images", "inputs", "imgs", "embeddings"}
_LABELS = {"y", "label", "labels", "target", "targets"}
_CLASS_NAMES = ("classes", "class_names", "target_names", "label_names")


class Contents(NamedTuple):
    x: NDArray[Any]
    """Rows of numbers, or images."""
    y: NDArray[Any] | None
    parts: NDArray[np.int8]
    others: Arrays


def _arrays(raw: bytes, name: str, notes: ImportNotes) -> Arrays:
    arrays = {}
    with zipfile.ZipFile(io.BytesIO(raw)) as zipped:
        limits.check("file_bytes", sum(e.file_size for e in zipped.infolist()), f"Unpacked, {name}")
        for entry in zipped.infolist():
            key = entry.filename.removesuffix(".npy")
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError
            with zipped.open(entry) as file:
                is_version_1 = npy.read_magic(file) == (1, 0)
                read = npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0
                shape, _, dtype = read(file)
                if dtype.kind not in "biufUS":
                    reason = "holds Python objects or records; save it with .astype(str) or float"
                    notes.skip(f"{name}: {key}", reason)
                    continue
                if math.prod(shape) * max(1, dtype.itemsize) > entry.file_size:
                    raise ValueError
                file.seek(0)
                arrays[key] = npy.read_array(file, allow_pickle=False)
    return arrays


def _by_part(arrays: Arrays, words: set[str]) -> dict[int, str]:
    def is_wanted(key: str) -> bool:
        rest = [word for word in vocabulary.words(key) if vocabulary.part(word) is None]
        return len(rest) == 1 and rest[0] in words and arrays[key].ndim > 0

    return {vocabulary.part(key) or 0: key for key in reversed(arrays) if is_wanted(key)}


def _as_text(array: NDArray[Any], name: str, choices: Choices, notes: ImportNotes) -> NDArray[Any]:
    if array.dtype.kind != "S" or not array.size:
        return array
    distinct, indices = np.unique(array, return_inverse=True)
    raw = b"\n".join(b" ".join(word.splitlines()) for word in distinct.tolist())
    words = charset.opened(raw, name, choices.encoding, notes.warnings.append).read().split("\n")
    return np.array(words)[indices].reshape(array.shape)


def read(raw: bytes, name: str, choices: Choices, notes: ImportNotes) -> Contents:
    try:
        arrays = _arrays(raw, name, notes)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, OSError, RuntimeError):
        raise Unreadable(name, "damaged, cut short or not from numpy.savez") from None
    arrays = {key: _as_text(array, name, choices, notes) for key, array in arrays.items()}
    inputs, labels = _by_part(arrays, _INPUTS), _by_part(arrays, _LABELS)
    if not inputs and 1 <= len(arrays) <= 2:  # As in savez(file, x, y).
        keys = sorted(arrays, key=lambda key: -arrays[key].size)
        inputs, labels = {0: keys[0]}, dict(enumerate(keys[1:]))
    parts = sorted(inputs.keys() & labels.keys() or inputs.keys())
    xs = [arrays.pop(inputs[part]) for part in parts]
    ys = [arrays.pop(labels[part]) for part in parts if part in labels]
    if not xs or any(x.dtype.kind in "US" or not 1 <= x.ndim <= 4 or not x.size for x in xs):
        raise InputError(
            f"{name} has no array X of numbers, with a row or an image for each example. "
            "Save it with numpy.savez(file, X=X, y=y), from arrays that hold no Python objects."
        )
    if any(x.shape[:1] != y.shape[:1] or y.ndim > 2 for x, y in zip(xs, ys, strict=False)) or any(
        len({array.shape[1:] for array in arrays}) > 1 for arrays in (xs, ys)
    ):
        shapes = listed(array.shape for array in (*xs, *ys))
        raise InputError(f"{name} has arrays of the shapes {shapes}. Give each example one label.")
    limits.check("rows", sum(map(len, xs)), name)
    for key in arrays:
        if key not in (*_CLASS_NAMES, "feature_names"):
            notes.skip(f"{name}: {key}", "not the inputs, or has no labels")
    x = xs[0] if len(xs) == 1 else np.concatenate(xs)
    row_parts = np.repeat(np.array(parts, np.int8), list(map(len, xs)))
    return Contents(
        x[:, None] if x.ndim == 1 else x, np.concatenate(ys) if ys else None, row_parts, arrays
    )


def _label_columns(y: NDArray[Any], others: Arrays, name: str) -> list[Column]:
    given = next((others[key] for key in _CLASS_NAMES if key in others), np.empty(0))
    names = list(map(cell_text, given.ravel()))
    if y.ndim == 2 and y.shape[1] > 1:
        limits.check("classes", y.shape[1], name)
        if len(names) != y.shape[1]:
            names = list(map(str, range(y.shape[1])))
        return [Column.of(*named) for named in zip(unique_names(names), y.T, strict=True)]
    y = y.ravel()
    if y.dtype.kind in "iu" and y.min() >= 0 and y.max() < len(names):
        y = np.array(names)[y]
    return [Column.of("y", y)]


def as_table(contents: Contents, name: str) -> RawTable:
    """Turn the arrays into a table. For images, the table holds only the labels."""
    x, y, _, others = contents
    labels = [] if y is None else _label_columns(y, others, name)
    width = x.shape[1] if x.ndim == 2 else 0
    limits.check_table(len(x), width, name)
    names = list(map(cell_text, others.get("feature_names", np.empty(0)).ravel()))
    if len(names) != width:
        names = [""] * width
    label = tuple(column.name for column in labels)
    names = unique_names([*names, *label])
    numbers = x.view(np.uint8) if x.dtype.kind == "b" else x
    columns = [Column(names[index], numbers[:, index]) for index in range(width)]
    columns += [Column(title, c.content) for title, c in zip(names[width:], labels, strict=True)]
    return RawTable(name, tuple(columns), row_numbers(len(x)), label=tuple(names[width:]))
