"""Read Mulan's multi-label sets: two ARFF files, and an XML file that names the labels."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gdvm.data import arff, fileio
from gdvm.data.dataset import Dataset, Split, from_train_and_test
from gdvm.errors import InputError


def _numbers(column: arff.ArffColumn, path: Path) -> NDArray[np.float32]:
    values = column.values
    try:
        if column.kind == "nominal":
            values = np.array([*column.categories, "nan"], np.float64)[values]
        with np.errstate(over="ignore"):
            numbers = values.astype(np.float32)
    except ValueError:
        raise InputError(f"{path}: {column.name!r} is not a number. Recode or remove it.") from None
    if not (finite := np.isfinite(numbers)).all():
        raise InputError(
            f"{path}: {column.name!r} is missing or infinite in row {finite.argmin() + 1}. "
            "Fill it in or remove the row."
        )
    return numbers


def _split(path: Path, labels: tuple[str, ...], xml: Path) -> tuple[Split, list[str]]:
    columns = {column.name: _numbers(column, path) for column in arff.read(path).columns}
    for name in labels:
        if name not in columns or not np.isin(columns[name], (0, 1)).all():
            raise InputError(
                f"{xml} names the label {name!r}, but {path} has no such attribute of 0 and 1. "
                "Use files that belong together."
            )
    y = np.stack([columns.pop(name) == 1 for name in labels], axis=1)
    if not columns:
        raise InputError(f"{xml} names every attribute of {path}. Leave the features out of it.")
    return Split(np.stack(list(columns.values()), axis=1), y), list(columns)


def read(train: Path, test: Path, xml: Path, rows: tuple[int, int] | None = None) -> Dataset:
    """Read a set. ARFF does not state its length, so only the expected `rows` reveal a cut file."""
    labels = arff.mulan_labels(fileio.lines(fileio.content(xml), xml), xml)
    (train_split, features), (test_split, test_features) = (
        _split(path, labels, xml) for path in (train, test)
    )
    if features != test_features:
        raise InputError(f"{train} and {test} differ in their attributes. Give both one header.")
    for path, split, count in zip(
        (train, test), (train_split, test_split), rows or (), strict=False
    ):
        if len(split.y) != count:
            raise InputError(f"{path} has {len(split.y)} rows, not {count}. {fileio.AGAIN}")
    return from_train_and_test(labels, train_split, test_split)
