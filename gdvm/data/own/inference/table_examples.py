"""Build labelled examples from one table, or from a training table and a test table."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import limits, source_rows, splits, vectorizer, vocabulary
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats import file_types, images, npz, projector
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes, Omitted, listed
from gdvm.data.own.inference import features, grouping, labels, losses, pixels
from gdvm.data.own.parsed_data import ParsedData, table_fields
from gdvm.data.own.raw_table import RawTable, concatenate
from gdvm.errors import InputError


def _part(file: File) -> int | None:
    part = vocabulary.part(file.stem)
    return vocabulary.part(file.path.parent.name) if part is None else part


def _chosen(files: Sequence[File], choices: Choices, notes: ImportNotes) -> list[File]:
    """Choose the one table, or the tables named as its parts, with the training part first."""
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


def _sources(tables: Sequence[RawTable]) -> source_rows.Cells:
    rows = {"row": [str(number) for table in tables for number in source_rows.numbers(table)]}
    files = {"file": [table.name for table in tables for _ in range(len(table))]}
    return files | rows if len(tables) > 1 else rows


def _joined(
    files: Sequence[File], choices: Choices, notes: ImportNotes
) -> tuple[RawTable, NDArray[np.int8], source_rows.Cells]:
    """Read the files as one table. Also return each row's part and its source."""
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
    row_parts = np.repeat(np.array(parts, np.int8), list(map(len, tables)))
    return concatenate(tables), row_parts, _sources(tables)


def read(title: str, files: Sequence[File], choices: Choices, notes: ImportNotes) -> ParsedData:
    pair = projector.read(files, choices, notes)
    chosen = files if pair else _chosen(files, choices, notes)
    if choices.sheet == str(chosen[0].path):
        choices = replace(choices, sheet=None)
    if len(chosen) == 1 < len(files) or title in (f.stem for f in files if f not in chosen):
        title = chosen[0].stem
    if choices.sheet:
        title = f"{title}, {choices.sheet}"
    arrays = white = None
    if pair:
        table, parts, sources = pair, np.zeros(len(pair), np.int8), _sources([pair])
    elif len(chosen) == 1 and chosen[0].suffix == ".npz":
        name = str(chosen[0].path)
        contents = npz.read(chosen[0].read(), name, choices, notes)
        if contents.y is None and not (contents.x.ndim == 2 and choices.label):
            raise InputError(
                f"{name} has no labels, or has them as Python objects. Save them as an array y "
                "of numbers or strings: numpy.savez(file, X=X, y=y.astype(str))."
            )
        table, parts = npz.as_table(contents, name), contents.parts
        sources = _sources([table])
        if contents.x.ndim > 2:
            white = images.white_for(peak) if 255 < (peak := contents.x.max()) < 2**16 else None
            arrays = pixels.of_array(contents.x, name, white)
    else:
        table, parts, sources = _joined(chosen, choices, notes)
    if len(files) > 1 and not pair:
        table = replace(table, sheets=tuple(str(file.path) for file in files))
    if len(table.columns) < 2 and arrays is None:
        raise InputError(
            f"{table.name} has only one column. Give it a column of labels and some of inputs, "
            "with commas, semicolons or tabs between them."
        )
    if table.header is False:
        notes.info.append("The first row is data, so the columns are known by their numbers.")
    table_preview, usable = table_fields(table), []
    for column in table.columns:
        if column.name not in (*choices.label, *choices.use) and (given := splits.parts_in(column)):
            parts = np.array(given, np.int8)
            notes.left_out.append(Omitted(column.name, "says which rows are for testing"))
        else:
            usable.append(column)
    candidates = labels.candidates([c for c in usable if c.name not in choices.leave_out])
    label_columns = labels.evident_columns(table, candidates, choices)
    if not label_columns:
        label_columns = labels.guess(table, candidates, notes)
    if not (choices.label or table.label):
        labels.warn_of_other_labels(label_columns, candidates, notes)
    label = tuple(column.name for column in label_columns)
    inputs = {column.name for column in usable} - {*label}
    labelling = labels.read(table, label_columns, choices, notes)
    if None in labelling.tags:
        labelled = np.array([tags is not None for tags in labelling.tags])
        for row in np.flatnonzero(~labelled):
            notes.lose(table.row(int(row)), "has no label")
        table, parts = table.take(np.flatnonzero(labelled)), parts[labelled]
        arrays = None if arrays is None else arrays[labelled]
        sources = {heading: list(compress(cells, labelled)) for heading, cells in sources.items()}
        labelling = labelling._replace(tags=[tags for tags in labelling.tags if tags is not None])
    try:
        classes, y = labels.encode(labelling, f"{table.name}, labelled by {listed(label)},", notes)
    except Ambiguous as error:
        raise Ambiguous(str(error), error.choice, error.options or table.names) from None
    result = ParsedData(
        title=title, classes=classes, y=y, parts=parts, label=label, **table_preview
    )
    notes.lost += losses.among_rows(table, label, classes)
    result = replace(result, tasks=("multiclass", "multilabel"), sources=sources, white=white)
    if arrays is None:
        columns = [column for column in table.columns if column.name in inputs]
        input_features = features.read(table, columns, choices, notes)
        if not input_features:
            raise InputError(
                f"{table.name} has no column to learn from: {listed(c.name for c in columns)} "
                "are identifiers, dates, free text or empty. Add columns of numbers or categories. "
                "If it labels images, give the folder or ZIP "
                "that holds both them and the table."
            )
        naming = source_rows.identifying_columns(
            table, {feature.name for feature in input_features}, label
        )
        named = source_rows.with_headings(sources, {c.name: c.texts() for c in naming})
        result = replace(result, sources=named)
        if not (layout := pixels.layout(input_features, choices.pixels)):
            words = features.words_among_numbers(input_features, columns)
            result = replace(result, features=tuple(input_features), words=words)
            result = grouping.grouped(result, table, choices, notes)
            vectorizer.check_size(result.features)
            features.add_summary_notes(result.features, notes)
            return result
        notes.info.append(f"Each row is taken as an image of {layout.side}×{layout.side} pixels.")
        arrays, result = pixels.of_rows(input_features, layout), replace(result, layout=layout)
        white = layout.white if 255 < layout.white < 65535 else None
        result = replace(result, white=white)
    if white:
        notes.info.append(pixels.white_note(white))
    pictures = pixels.resize(arrays)
    result = replace(result, images=images.stack(pictures), photos=tuple(p.large for p in pictures))
    return grouping.grouped(result, table, choices, notes)
