"""Build labelled examples from one table, or from a training table and a test table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import limits, splits, vocabulary
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats import file_types, images, npz
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes, Omitted, listed
from gdvm.data.own.inference import features, labels, pixels
from gdvm.data.own.parsed_data import ParsedData, table_fields
from gdvm.data.own.raw_table import RawTable, stacked
from gdvm.errors import InputError


def _part(file: File) -> int | None:
    found = vocabulary.part(file.stem)
    return vocabulary.part(file.path.parent.name) if found is None else found


def _chosen(files: Sequence[File], choices: Choices, notes: ImportNotes) -> list[File]:
    """The one table, or those whose names make them parts of one, the training part first."""
    names = [str(file.path) for file in files]
    chosen = [file for file in files if len(files) == 1 or str(file.path) == choices.sheet]
    if not chosen:
        chosen = sorted((f for f in files if _part(f) is not None), key=lambda f: _part(f) or 0)
        parts = list(map(_part, chosen))
        if parts[:1] != [vocabulary.TRAIN] or len(set(parts)) < len(parts):
            raise Ambiguous(
                f"There are several tables: {listed(names, 10)}. Choose one, or name them "
                "train and test.",
                "sheet",
                names,
            )
    for file in files:
        if file not in chosen:
            notes.skip(file.path, "another table")
    return chosen


def _joined(
    files: Sequence[File], choices: Choices, notes: ImportNotes
) -> tuple[RawTable, NDArray[np.int8]]:
    tables = [file_types.read_table(files[0], choices, notes)]
    parts = [vocabulary.TRAIN]
    for file in files[1:]:
        table = file_types.read_table(file, choices, notes)
        if differing := sorted({*table.names} ^ {*tables[0].names}):
            notes.skip(
                file.path, f"its columns differ from {tables[0].name} in {listed(differing)}"
            )
        else:
            tables.append(table)
            parts.append(_part(file) or 0)
    limits.check_table(sum(map(len, tables)), len(tables[0].columns), "The data")
    return stacked(tables), np.repeat(np.array(parts, np.int8), list(map(len, tables)))


def read(title: str, files: Sequence[File], choices: Choices, notes: ImportNotes) -> ParsedData:
    chosen = _chosen(files, choices, notes)
    if choices.sheet == str(chosen[0].path):
        choices = replace(choices, sheet=None)
    arrays = None
    if len(chosen) == 1 and chosen[0].suffix == ".npz":
        name = str(chosen[0].path)
        contents = npz.read(chosen[0].read(), name, notes)
        if contents.y is None and not (contents.x.ndim == 2 and choices.label):
            raise InputError(
                f"{name} has no labels, or has them as Python objects. Save them as an array y "
                "of numbers or strings: numpy.savez(file, X=X, y=y.astype(str))."
            )
        table, parts = npz.as_table(contents, name), contents.parts
        arrays = pixels.of_array(contents.x, name) if contents.x.ndim > 2 else None
    else:
        table, parts = _joined(chosen, choices, notes)
    if len(files) > 1:
        table = replace(table, sheets=tuple(str(file.path) for file in files))
    if len(table.columns) < 2 and arrays is None:
        raise InputError(
            f"{table.name} has only one column. Give it a column of labels and some of inputs, "
            "with commas, semicolons or tabs between them."
        )
    if table.header is False:
        notes.info.append("The first row is data, so the columns are known by their numbers.")
    shown, usable = table_fields(table), []
    for column in table.columns:
        if column.name not in choices.label and (given := splits.parts_in(column)):
            parts = np.array(given, np.int8)
            notes.left_out.append(Omitted(column.name, "says which rows are for testing"))
        else:
            usable.append(column)
    open_to_guess = [column for column in usable if column.name not in choices.leave_out]
    found = labels.evident(table, open_to_guess, choices) or labels.guess(
        table, open_to_guess, notes
    )
    if not choices.label:
        labels.rivals(found, open_to_guess, notes)
    label = tuple(column.name for column in found)
    inputs = {column.name for column in usable} - {*label}
    labelling = labels.read(table, found, choices, notes)
    if None in labelling.tags:
        labelled = np.array([tags is not None for tags in labelling.tags])
        for row in np.flatnonzero(~labelled):
            notes.skip(table.row(int(row)), "has no label")
        table, parts = table.take(np.flatnonzero(labelled)), parts[labelled]
        arrays = None if arrays is None else arrays[labelled]
        labelling = labelling._replace(tags=[tags for tags in labelling.tags if tags is not None])
    try:
        classes, y = labels.encoded(labelling, f"{table.name}, labelled by {listed(label)},")
    except Ambiguous as error:
        raise Ambiguous(str(error), error.choice, error.options or table.names) from None
    result = ParsedData(title=title, classes=classes, y=y, parts=parts, label=label, **shown)
    result = replace(result, tasks=("multiclass", "multilabel"))
    if arrays is None:
        columns = [column for column in table.columns if column.name in inputs]
        kept = features.read(table, columns, choices, notes)
        if not kept:
            raise InputError(
                f"{table.name} has no column to learn from: {listed(c.name for c in columns)} "
                "are identifiers, dates, free text or empty. Add columns of numbers or categories. "
                "If it labels images, give the folder or ZIP "
                "that holds both them and the table."
            )
        if not (layout := pixels.layout(kept, choices.pixels)):
            features.describe(kept, y, notes)
            return replace(result, features=tuple(kept))
        notes.info.append(f"Each row is taken as an image of {layout.side}×{layout.side} pixels.")
        arrays, result = pixels.of_rows(kept, layout), replace(result, layout=layout)
    pictures = pixels.resized(arrays)
    return replace(result, images=images.stacked(pictures), photos=tuple(p.large for p in pictures))
