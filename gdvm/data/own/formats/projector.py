"""Read Embedding Projector's pair of files: vectors, and metadata with a row for each vector."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from gdvm.data import fileio
from gdvm.data.own import vocabulary
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import delimited, numbers, text_rows
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes
from gdvm.data.own.raw_table import Column, RawTable, unique_names
from gdvm.errors import InputError

METADATA = "metadata, not part of the vectors"


def _vectors(file: File, choices: Choices) -> tuple[RawTable, ImportNotes] | None:
    """The file as a table, if it has several columns of numbers, no header and nothing else."""
    with suppress(InputError):
        table = delimited.read(file.read(), str(file.path), choices, notes := ImportNotes())
        first = [text for column in table.columns[:50] for text in column.texts(10)]
        are_numbers = sum(map(bool, map(numbers.parse_cell, first))) > 0.8 * len(first)
        if len(table.columns) > 1 and not table.header and are_numbers:
            return table, notes
    return None


def _cells(line: str) -> list[str]:
    """Split a line at tabs. Only paired quotes are removed, since a lone one may be a word."""
    cells = unicodedata.normalize("NFC", line).split("\t")
    return [re.sub(r'^"(.*)"$', r"\1", cell) for cell in cells]


def _metadata(file: File, count: int, choices: Choices, notes: ImportNotes) -> list[Column] | None:
    """Read the metadata of `count` vectors. Only a file of several columns has a header."""
    lines = fileio.lines(file.read(), file.path, choices.encoding, notes.warnings.append)
    while len(lines) > count and not lines[-1].strip():
        lines.pop()
    if len(lines) > count and sum(map(bool, map(str.strip, lines))) == count:
        lines = list(filter(str.strip, lines))
    rows = [_cells(line) for line in lines]
    has_header = len(rows) == count + 1 and rows[0] not in rows[1:]
    if len(rows) != count + has_header:
        if file.stem.lower().startswith(("meta", "label")):
            raise InputError(
                f"{file.path} has {len(rows):,} lines for {count:,} vectors. Give it a line for "
                "each vector, in the same order."
            )
        return None
    width = len(rows[0])
    names = rows.pop(0) if has_header else ["label"] if width == 1 else [""] * width
    cells = zip(*([*row, *[""] * width][:width] for row in rows), strict=True)
    return [Column.of(name, texts) for name, texts in zip(names, cells, strict=True)]


def read(files: Sequence[File], choices: Choices, notes: ImportNotes) -> RawTable | None:
    """Join both files into one table. None if they are not such a pair."""
    if (
        len(files) != 2
        or choices.sheet
        or any(file.suffix not in (".tsv", ".txt") for file in files)
    ):
        return None
    if len({vocabulary.part(file.stem) for file in files}) > 1:
        return None
    for first, second in (
        sorted(files, key=lambda f: f.size, reverse=flip) for flip in (True, False)
    ):
        if not (vectors := _vectors(first, replace(choices, header=None))):
            continue
        table, file_notes = vectors
        if table.fault:
            raise InputError(table.fault)
        misfits = filter(text_rows.is_misfit, table.skipped)
        # A vector that was skipped still has its line of metadata.
        lines = np.sort([*table.lines, *(row.line for row in misfits if row.line > table.lines[0])])
        if (metadata := _metadata(second, len(lines), choices, file_notes)) is None:
            return None
        rows = np.searchsorted(lines, table.lines)
        names = unique_names([*table.names, *(column.name for column in metadata)])
        metadata = [
            replace(column.take(rows), name=name, unused_reason=METADATA)
            for column, name in zip(metadata, names[len(table.columns) :], strict=True)
        ]
        notes.add(file_notes)
        notes.info.append(f"{first.path} has the vectors, and {second.path} their metadata.")
        return replace(table, columns=(*table.columns, *metadata), header=None)
    return None
