"""Read Weka's ARFF files as raw tables."""

import re
from pathlib import Path

import numpy as np

from gdvm.data import arff, fileio
from gdvm.data.own import limits
from gdvm.data.own.choices import Choices
from gdvm.data.own.import_notes import ImportNotes
from gdvm.data.own.raw_table import Column, RawTable, numbered


def _column(column: arff.ArffColumn) -> Column:
    if column.kind == "numeric":
        return Column(column.name, column.values)
    if column.kind == "nominal":
        texts = np.array([*column.categories, ""], object)[column.values]
        return Column.of(column.name, texts, nominal=True)
    return Column.of(column.name, column.values)


def _labels(found: arff.Relation) -> list[arff.ArffColumn]:
    """MEKA counts the labels in the relation's name. Mulan puts them after the measurements."""
    if match := re.search(r"-C (-?\d+)", found.name):
        count = int(match[1])
        return list(found.columns[:count] if count > 0 else found.columns[count:])
    nominal = [column for column in found.columns if column.kind != "numeric"]
    last = [column.name for column in found.columns[-len(nominal) :]]
    is_block = 3 < len(nominal) < len(found.columns) and [c.name for c in nominal] == last
    return nominal if is_block and all(c.categories == ("0", "1") for c in nominal) else []


def read(raw: bytes, name: str, choices: Choices, notes: ImportNotes) -> RawTable:
    lines = fileio.lines(raw, name)
    starts = [line.lstrip()[:10].lower() for line in lines]
    rows = sum(start[:1] not in ("", "%", "@") for start in starts)
    limits.check_table(rows, starts.count("@attribute"), name)  # Sparse rows are filled in.
    found = arff.parse(lines, Path(name))
    label = tuple(column.name for column in _labels(found))
    count = len(found.columns[0].values)
    return RawTable(name, tuple(map(_column, found.columns)), numbered(count), label=label)
