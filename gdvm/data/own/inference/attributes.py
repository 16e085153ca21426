"""Describe each class for zero-shot learning, by a table of attributes or by its name."""

import re
import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.backbones import class_vectors
from gdvm.data.own import vocabulary
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import numbers
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.raw_table import Column, RawTable
from gdvm.errors import InputError

FEWEST_CLASSES = 6
"""Zero-shot learning needs two classes each to train on, to validate on and to test on."""

_WORDS = {"yes": "1", "true": "1", "x": "1", "y": "1", "no": "0", "false": "0", "n": "0"}


class Attributes(NamedTuple):
    names: tuple[str, ...]
    matrix: NDArray[np.float32]
    """The attribute values, of the shape (classes, attributes)."""
    shift: tuple[float, ...] = ()
    """What was added to each attribute, if any had negative values."""


def class_key(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").replace("+", " ").split())


def transposed(table: RawTable) -> RawTable:
    rows = zip(*(column.texts() for column in table.columns), strict=True)
    columns = [Column.of("class", table.names[1:]), *(Column.of(r[0], r[1:]) for r in rows)]
    return RawTable(table.name, tuple(columns), np.arange(2, len(table.columns) + 1))


def values_in(column: Column, table: RawTable, mark: str | None) -> NDArray[np.float64] | None:
    texts = [_WORDS.get(text.lower(), text) for text in column.texts()]
    if set(texts) == {"1", ""}:
        texts = [text or "0" for text in texts]
    parsed = numbers.parse(Column.of(column.name, texts), mark, table)
    return None if len(parsed.unreadable) or np.isnan(parsed.values).all() else parsed.values


def _shift(matrix: NDArray[np.floating]) -> tuple[float, ...]:
    """What to add to each attribute so that none is negative, as the paper's ReLU head needs."""
    return tuple((-matrix.min(axis=0)).clip(min=0).tolist()) if matrix.min() < 0 else ()


def can_describe(classes: Sequence[str]) -> bool:
    """Whether there are enough classes, and most are named by words, not by codes."""
    words = {re.sub(r"[\W\d_]", "", name.casefold()) for name in classes}
    words -= {"", *string.ascii_lowercase}
    return len(classes) >= FEWEST_CLASSES and len(words) > len(classes) / 2


def from_names(classes: Sequence[str]) -> Attributes:
    """A sentence encoder's vector of each class's name."""
    vectors = class_vectors.of(classes)
    shift = _shift(vectors)
    return Attributes(class_vectors.ATTRIBUTE_NAMES, (vectors + shift).astype(np.float32), shift)


def read(
    table: RawTable, classes: Sequence[str], choices: Choices, notes: ImportNotes
) -> Attributes | None:
    """Read each class's attributes. None if the table is about something else."""
    keys = list(map(class_key, classes))
    if len(table) <= 2000 and len({*map(class_key, table.names)} & {*keys}) > len(keys) / 2:
        table = transposed(table)
    names = max(table.columns[:3], key=lambda c: len({*map(class_key, c.texts())} & {*keys}))
    written = list(map(class_key, names.texts()))
    rows = {key: row for row, key in enumerate(written)}
    lacking = [name for name, key in zip(classes, keys, strict=True) if key not in rows]
    is_meant = choices.task == "zeroshot" or vocabulary.is_about_attributes(table.name)
    if len(lacking) > len(classes) / 2 or (len(rows) < len(written) and not is_meant):
        return None
    mark = numbers.decimal_mark(table, choices)
    others = [c for c in table.columns if c is not names and not vocabulary.is_identifier(c.name)]
    values_by_name = {c.name: v for c in others if (v := values_in(c, table, mark)) is not None}
    if len(values_by_name) < 2 or (not is_meant and (lacking or len(values_by_name) < 3)):
        return None
    if lacking or len(rows) < len(written):
        if choices.task not in (None, "zeroshot"):
            return None
        fault = f"no row for {listed(lacking)}" if lacking else "two rows for one class"
        raise InputError(f"{table.name} has {fault}. Give each class one row of attributes.")
    if unused := [column.name for column in others if column.name not in values_by_name]:
        notes.warnings.append(f"Not all numbers, so not attributes: {listed(unused)}.")
    matrix = np.stack(list(values_by_name.values()), axis=1)
    if np.isnan(matrix).any():
        notes.info.append("A missing attribute is its mean over the classes.")
        matrix = np.where(np.isnan(matrix), np.nanmean(matrix, axis=0), matrix)
    shift = _shift(matrix)
    if shift:
        notes.info.append("Attributes with negative values were shifted to begin at 0.")
        matrix += shift
    by_class = matrix[[rows[key] for key in keys]].astype(np.float32)
    return Attributes(tuple(values_by_name), by_class, shift)
