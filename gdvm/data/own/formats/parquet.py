"""Read Parquet files, with columns of numbers, text, lists or images."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from gdvm.data.own import limits, vocabulary
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats.files import File, Unreadable
from gdvm.data.own.import_notes import ImportNotes, Omitted
from gdvm.data.own.raw_table import Column, RawTable, row_numbers, unique_names
from gdvm.errors import InputError

SUFFIXES = (".parquet", ".pq")
HOLDS_LISTS, HOLDS_IMAGES, NAMES_FILES = "holds lists", "holds images", "names files"

_IMAGE_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*", b"BM")


def _check_size(metadata: Any, name: str) -> None:
    limits.check_table(metadata.num_rows, metadata.num_columns, name)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    limits.check("file_bytes", sum(group.total_byte_size for group in groups), f"Unpacked, {name}")
    values = (
        group.column(index).num_values for group in groups for index in range(group.num_columns)
    )
    limits.check("cells", sum(values), name)


@contextmanager
def _opened(raw: bytes, name: str) -> Iterator[Any]:
    import pyarrow
    from pyarrow import parquet, types

    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(raw))
        _check_size(file.metadata, name)
        texts = [
            field.name
            for field in file.schema_arrow
            if types.is_string(field.type) or types.is_large_string(field.type)
        ]
        yield parquet.ParquetFile(pyarrow.BufferReader(raw), read_dictionary=texts)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError):
        raise Unreadable(name, "damaged, cut short or not Parquet") from None


def _is_bytes(kind: Any) -> bool:
    from pyarrow import types

    return bool(types.is_binary(kind) or types.is_large_binary(kind))


def _field(values: Any, name: str) -> Any:
    """A field of a column of records, such as Hugging Face's {bytes, path}, or None."""
    from pyarrow import compute, types

    has_it = types.is_struct(values.type) and values.type.get_field_index(name) >= 0
    return compute.struct_field(values, name) if has_it else None


def _encoded_images(values: Any) -> Any:
    """The bytes of the column's image files. None if it holds something else."""
    values = values if (inner := _field(values, "bytes")) is None else inner
    if not _is_bytes(values.type):
        return None
    first = values.slice(0, 20).drop_null().to_pylist()
    is_image = (
        x.startswith(_IMAGE_STARTS) or x[8:12] == b"WEBP" or x[4:8] == b"ftyp" for x in first
    )
    return values if any(is_image) else None


def _image_path(name: str, row: int) -> PurePosixPath:
    return PurePosixPath(name, f"row {row}")


def images_in(file: File, choices: Choices) -> list[File]:
    """Make a file of each image in the first column of images. `read` lists the same paths."""
    if file.suffix not in SUFFIXES:
        return []
    with _opened(file.read(), name := str(file.path)) as opened:
        for field in opened.schema_arrow:
            if "binary" not in str(field.type) or field.name in choices.leave_out:
                continue
            if (encoded := _encoded_images(opened.read([field.name]).column(0))) is not None:
                limits.check("files", len(encoded), name)
                rows = enumerate(encoded.to_pylist(), 1)
                return [File.of(_image_path(name, row), raw or b"") for row, raw in rows]
    return []


def _from_lists(name: str, values: Any, where: str) -> list[Column]:
    """Expand vectors, or a label's flags, into one column per component.

    Any other list stays in one column, which can only be a label.
    """
    from pyarrow import compute, types

    kind, lengths = values.type.value_type, compute.list_value_length(values).unique().to_pylist()
    if types.is_nested(kind) or _is_bytes(kind):
        return []
    if (types.is_floating(kind) or types.is_integer(kind)) and len(lengths) == 1 and lengths[0]:
        limits.check("columns", lengths[0], where)
        matrix = values.flatten().to_numpy(zero_copy_only=False).reshape(len(values), -1)
        are_flags = lengths[0] > 1 and np.isin(matrix, (0, 1)).all()
        is_label = are_flags and vocabulary.label_rank(name) is not None
        if types.is_floating(kind) or is_label:
            components = enumerate(matrix.T, 1)
            return [
                Column(f"{name} {number}", component, in_vector=not is_label)
                for number, component in components
            ]
    return [replace(Column.of(name, values.to_pylist()), unused_reason=HOLDS_LISTS)]


def _columns(name: str, values: Any, where: str) -> list[Column]:
    """Convert an Arrow column to one column, to several for vectors, or to none if unusable."""
    from pyarrow import types

    kind = values.type
    if types.is_integer(kind) or types.is_floating(kind):
        return [Column(name, values.to_numpy(zero_copy_only=False))]
    if types.is_dictionary(kind):
        # A long text that is stored once would be written out for every row.
        lengths = np.array([len(str(word)) for word in values.dictionary.to_pylist()] or [0])
        size = lengths[values.indices.drop_null().to_numpy()].sum()
        limits.check("file_bytes", int(size), f"Unpacked, {where}")
    elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        return _from_lists(name, values, where)
    elif types.is_nested(kind) or _is_bytes(kind):
        return []
    elif types.is_temporal(kind):
        values = values.cast("string")
    return [Column.of(name, values.to_pylist())]


def _with_class_names(column: Column, schema: Any) -> Column:
    """Replace Hugging Face's class numbers with the names in its metadata. -1 is no label."""
    with suppress(KeyError, TypeError, ValueError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        names = features[column.name]["names"]
        meanings = {str(number): name for number, name in enumerate(names)} | {"-1": ""}
        return Column.of(column.name, (meanings.get(text, text) for text in column.texts()))
    return column


def read(raw: bytes, name: str, choices: Choices, notes: ImportNotes) -> RawTable:
    columns: list[Column] = []
    has_images = False
    with _opened(raw, name) as file:
        arrow = file.read()
        for title, chunks in zip(unique_names(arrow.column_names), arrow.columns, strict=True):
            if title.startswith("__index_level_"):
                continue
            converted, paths = [], _field(chunks, "path")
            if _encoded_images(chunks) is None:
                converted = _columns(title, chunks.combine_chunks(), name)
            elif not (has_images or title in choices.leave_out):
                has_images, rows = True, range(1, arrow.num_rows + 1)
                column = Column.of(title, (_image_path(name, row) for row in rows))
                converted = [replace(column, unused_reason=HOLDS_IMAGES)]
            if paths is not None and paths.null_count < len(paths):
                column = Column.of(f"{title} path", paths.to_pylist())
                converted.append(replace(column, unused_reason=NAMES_FILES))
            if not converted:
                notes.left_out.append(Omitted(title, "holds files or nested records"))
            columns += converted
    if not (arrow.num_rows and columns):
        raise InputError(f"{name} has no rows of numbers or text. Export it again.")
    if has_images:
        columns = [_with_class_names(column, arrow.schema) for column in columns]
    return RawTable(name, tuple(columns), row_numbers(arrow.num_rows))
