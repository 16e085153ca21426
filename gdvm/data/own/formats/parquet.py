"""Parquet files."""

from typing import Any

import numpy as np

from gdvm.data.own import limits
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats.files import Unreadable
from gdvm.data.own.import_notes import ImportNotes, Omitted
from gdvm.data.own.raw_table import Column, RawTable, numbered, unique_names
from gdvm.errors import InputError


def _check_size(metadata: Any, name: str) -> None:
    limits.check_table(metadata.num_rows, metadata.num_columns, name)
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    limits.check("file_bytes", sum(group.total_byte_size for group in groups), f"Unpacked, {name}")
    values = (group.column(at).num_values for group in groups for at in range(group.num_columns))
    limits.check("cells", sum(values), name)


def _columns(name: str, values: Any, where: str) -> list[Column]:
    """One, or one for each place in lists of measurements, or none."""
    from pyarrow import compute, types

    kind = values.type
    if types.is_integer(kind) or types.is_floating(kind):
        return [Column(name, values.to_numpy(zero_copy_only=False))]
    if types.is_dictionary(kind):
        # A long text that is stored once would be written out for every row.
        lengths = np.array([len(str(word)) for word in values.dictionary.to_pylist()] or [0])
        size = lengths[values.indices.drop_null().to_numpy()].sum()
        limits.check("file_bytes", int(size), f"Unpacked, {where}")
    elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        lengths = compute.list_value_length(values).unique().to_pylist()
        if types.is_floating(kind.value_type) and len(lengths) == 1 and lengths[0]:
            limits.check("columns", lengths[0], where)
            matrix = values.flatten().to_numpy(zero_copy_only=False).reshape(len(values), -1)
            return [Column(f"{name} {at}", column) for at, column in enumerate(matrix.T, 1)]
    elif types.is_nested(kind) or types.is_binary(kind) or types.is_large_binary(kind):
        return []
    elif types.is_temporal(kind):
        values = values.cast("string")
    return [Column.of(name, values.to_pylist())]


def read(raw: bytes, name: str, choices: Choices, notes: ImportNotes) -> RawTable:
    import pyarrow
    from pyarrow import parquet

    columns = []
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(raw))
        _check_size(file.metadata, name)
        texts = [field.name for field in file.schema_arrow if "string" in str(field.type)]
        arrow = parquet.ParquetFile(pyarrow.BufferReader(raw), read_dictionary=texts).read()
        for title, values in zip(unique_names(arrow.column_names), arrow.columns, strict=True):
            if title.startswith("__index_level_"):
                continue
            if not (found := _columns(title, values.combine_chunks(), name)):
                notes.left_out.append(Omitted(title, "holds files or nested records"))
            columns += found
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError):
        raise Unreadable(name, "damaged, cut short or not Parquet") from None
    if not (arrow.num_rows and columns):
        raise InputError(f"{name} has no rows of numbers or text. Export it again.")
    return RawTable(name, tuple(columns), numbered(arrow.num_rows))
