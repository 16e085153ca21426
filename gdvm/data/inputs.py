"""Turn new images or rows into a model's inputs, as `catalogue.preprocessing` describes."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import backbones, photos
from gdvm.data.own import model_columns, reader, source_rows, vectorizer, vocabulary
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats import file_types, images, npz, numbers, parquet, projector
from gdvm.data.own.formats.files import File, Source, open_files
from gdvm.data.own.import_notes import ImportNotes, Omitted, counted, listed
from gdvm.data.own.inference import features, pixels
from gdvm.data.own.inference.labels import natural_sort
from gdvm.data.own.limits import LIMITS, Limits, within
from gdvm.data.own.raw_table import Column, RawTable, row_numbers
from gdvm.data.own.source_rows import Lineup
from gdvm.errors import InputError
from gdvm.storage import migrations
from gdvm.storage.files import Record
from gdvm.storage.reader import Format

Preprocessing = model_columns.Preprocessing
_LineupAndInputs = tuple[Lineup, NDArray[Any]]
_RowNotes = dict[int, list[str]]
"""Notes on each row, by its index in the table."""

_BATCH, _MOST_ROW_NOTES = 25, 5
_FORMAT = Format(
    Record,
    "Export the model again.",
    version=vectorizer.VERSION,
    version_key="version",
    migrate=migrations.preprocessing,
)


class Inputs(NamedTuple):
    names: tuple[str, ...]
    """Each file's name, or each row's identifier, or else its number from 1."""
    x: NDArray[Any]
    skipped: tuple[Omitted, ...]
    notes: tuple[str, ...]
    """The warnings, followed by the other notes."""
    warnings: tuple[str, ...] = ()
    lineup: Lineup | None = None
    """Every row or file that was given, in order, including the skipped ones."""
    sheets: tuple[str, ...] = ()
    """The names of all sheets, if the rows came from a workbook."""


def _lineup(
    preprocessing: Preprocessing,
    table: RawTable,
    used: Sequence[Column],
    notes: _RowNotes | None = None,
) -> Lineup:
    label = {*preprocessing.get("label", ()), *table.label}
    naming = source_rows.identifying_columns(table, {column.name for column in used}, label)
    return source_rows.of_table(table, naming, notes or {})


def _row_reference(table: RawTable, index: int) -> str:
    """Name a row by its number in the output, which has no header row, and in the file."""
    return f"row {table.lines[index] - table.header_line} of the predictions ({table.row(index)})"


def _unusual_values(
    step: vectorizer.Step, feature: features.Feature, table: RawTable, notes: ImportNotes
) -> dict[int, str]:
    """Say, by row, how a value is unlike any that the model was trained on."""
    name, written, values = feature
    missing = dict.fromkeys(np.flatnonzero(np.isnan(values)).tolist(), f"{name} is missing")
    if written is not None:
        new = [
            index
            for index, code in enumerate(vectorizer.category_indices(step, written))
            if code < 0
        ]
        if len(rows := np.flatnonzero(np.isin(values, new))):
            notes.warnings.append(
                f"New in column {name!r}, so taken as missing: "
                f"{listed(written[index] for index in new)}, first in "
                f"{_row_reference(table, rows[0])}."
            )
        return missing | dict.fromkeys(rows.tolist(), f"{name} has a new value, taken as missing")
    if len(rows := vectorizer.far_rows(step, values)):
        low, high = step["low"], step["high"]
        notes.warnings.append(
            f"Column {name!r} has {counted(len(rows), 'value')} far outside the training range of "
            f"about {low:.5g} to {high:.5g}: first {values[rows[0]]:g} in "
            f"{_row_reference(table, rows[0])}. The model cannot be trusted there. "
            "Check the value and its unit."
        )
    return missing | dict.fromkeys(rows.tolist(), f"{name} is far outside the training range")


def _table_inputs(
    preprocessing: Preprocessing, table: RawTable, choices: Choices, notes: ImportNotes
) -> _LineupAndInputs:
    steps, mark = preprocessing["columns"], numbers.decimal_mark(table, choices)
    try:
        used = model_columns.match(preprocessing, table, notes)
    except InputError as error:
        if len(table.sheets) > 1:
            advice = f"Or choose another sheet from {listed(table.sheets, 20)}."
            raise Ambiguous(f"{error} {advice}", "sheet", table.sheets) from None
        raise
    columns = [
        model_columns.read(column, step, mark, table, notes)
        for step, column in zip(steps, used, strict=True)
    ]
    row_notes: _RowNotes = defaultdict(list)
    for step, column, feature in zip(steps, used, columns, strict=True):
        if not choices.decimal:
            model_columns.check_decimal_mark(step, column, feature, table)
        for row, note in _unusual_values(step, feature, table, notes).items():
            if len(row_notes[row]) < _MOST_ROW_NOTES or "far outside" in note:
                row_notes[row].append(note)
    return _lineup(preprocessing, table, used, row_notes), vectorizer.apply(steps, columns)


def _numeric_columns(
    preprocessing: Preprocessing, table: RawTable, count: int, choices: Choices, notes: ImportNotes
) -> tuple[Lineup, list[features.Feature]]:
    """Read exactly `count` columns of numbers, ignoring any labels and names."""
    columns = list(table.columns)
    if len(columns) > count:
        labels = {*preprocessing.get("label", ()), *table.label, *preprocessing["classes"]}
        columns = [
            column
            for column in columns
            if column.name not in labels
            and not vocabulary.is_identifier(column.name)
            and vocabulary.label_rank(column.name) != 0
        ]
    if len(columns) > count:
        columns = [
            c for c in columns if not c.unused_reason and any(map(numbers.parse_cell, c.texts(20)))
        ]
    if len(columns) != count:
        raise InputError(
            f"{table.name} has {counted(len(columns), 'input column')}, and the model takes "
            f"{count:,}. Give one row of {count:,} numbers for each example."
        )
    columns = model_columns.in_training_order(preprocessing, columns)
    mark = numbers.decimal_mark(table, choices)
    numeric = [model_columns.read(column, None, mark, table, notes) for column in columns]
    for name, _, values in numeric:
        if len(gaps := np.flatnonzero(np.isnan(values))):
            raise InputError(f"{table.row(int(gaps[0]))} has no number in {name!r}. Fill it in.")
    return _lineup(preprocessing, table, columns), numeric


def _read_table(
    preprocessing: Preprocessing, files: Sequence[File], choices: Choices, notes: ImportNotes
) -> RawTable | None:
    """Read the files as one table, or return None if they are not one."""
    if len(files) != 1:
        return projector.read(files, choices, notes)
    if preprocessing["kind"] == "table":
        choices = model_columns.reading_choices(preprocessing, choices)
    return file_types.read_table(files[0], choices, notes, may_be_ragged=True)


def _pixel_rows(
    preprocessing: Preprocessing, table: RawTable, choices: Choices, notes: ImportNotes
) -> _LineupAndInputs:
    channels, side, _ = preprocessing["image_shape"]
    layout = pixels.PixelLayout(**preprocessing["pixels"]) if preprocessing.get("pixels") else None
    count = layout.channels * layout.side**2 if layout else channels * side**2
    lineup, columns = _numeric_columns(preprocessing, table, count, choices, notes)
    if layout is None:
        return lineup, pixels.of_separate_rows(columns, side, channels)
    if (peak := max(feature.values.max() for feature in columns)) > 1.5 * layout.white:
        notes.warnings.append(_brightness_warning(table.name, peak, layout.white))
    return lineup, pixels.of_rows(columns, layout)


def _brightness_warning(name: object, peak: float, white: float) -> str:
    return (
        f"{name} has values up to {peak:,.0f}, far outside the training range, in which "
        f"{white:,.0f} was white. Scale the pixels as they were in training."
    )


def _image_files(
    preprocessing: Preprocessing, files: Sequence[File], size: dict[str, Any], notes: ImportNotes
) -> tuple[Lineup, list[images.ResizedImage]]:
    white = preprocessing.get("white")
    decoded = list(images.decode_files(files, reader.silent, white, **size))
    names = [str(file.path) for file in files]
    readable = {
        name: result
        for name, result in zip(names, decoded, strict=True)
        if not isinstance(result, str)
    }
    reasons = [result if isinstance(result, str) else "" for result in decoded]
    notes.skipped += [Omitted(*pair) for pair in zip(names, reasons, strict=True) if pair[1]]
    if not readable:
        name, reason = notes.skipped[-1]
        raise InputError(f"No image can be read: {name} is {reason}. Give a JPEG or PNG.")
    brightest = max(readable, key=lambda name: readable[name].peak)
    if (peak := readable[brightest].peak) > 1.5 * (white or math.inf):
        notes.warnings.append(_brightness_warning(brightest, peak, preprocessing["white"]))
    elif not white and 255 < peak < 2**13:
        notes.warnings.append(
            f"These images use only {int(peak).bit_length()} of their 16 bits, and this model has "
            "no scale for such images, so it sees them nearly black. Train it again."
        )
    remarks = [reason and f"skipped: {reason}" for reason in reasons]
    return Lineup(names, {}, remarks, [not reason for reason in reasons]), list(readable.values())


def _read_images(
    preprocessing: Preprocessing,
    image_files: list[File],
    tables: list[File],
    choices: Choices,
    notes: ImportNotes,
) -> tuple[Lineup, list[images.ResizedImage]] | None:
    """Read image files, or the images in an NPZ or Parquet file. None if there are none."""
    size = _resize_options(preprocessing)
    if image_files or len(tables) != 1:
        return _image_files(preprocessing, image_files, size, notes) if image_files else None
    (file,), name = tables, str(tables[0].path)
    if embedded := parquet.images_in(file, choices):
        files, pictures = _image_files(preprocessing, embedded, size, notes)
        rows = _lineup(preprocessing, file_types.read_table(file, choices, notes), ())
        return files._replace(names=rows.names, carried=rows.carried), pictures
    if (
        file.suffix == ".npz"
        and (x := npz.read(file.read(), name, choices, ImportNotes()).x).ndim > 2
    ):
        arrays = pixels.of_array(x, name, preprocessing.get("white"))
        if x.max() > 1.5 * (preprocessing.get("white") or math.inf):
            notes.warnings.append(_brightness_warning(name, x.max(), preprocessing["white"]))
        rows = _lineup(preprocessing, RawTable(name, (), row_numbers(len(x))), ())
        return rows, pixels.resize(arrays, **size)
    return None


def _resize_options(preprocessing: Preprocessing) -> dict[str, Any]:
    return {"side": preprocessing["image_shape"][1], "large": preprocessing["large_copy"]}


@cache
def _extractor(backbone: str) -> Callable[[photos.Pixels], NDArray[np.float32]]:
    from gdvm.data.backbones import networks

    return networks.load(backbones.named(backbone))


def _image_inputs(
    preprocessing: Preprocessing, pictures: Sequence[images.ResizedImage], notes: ImportNotes
) -> NDArray[Any]:
    x = images.stack(pictures, preprocessing["image_shape"])
    if preprocessing["ground"] and not preprocessing["large_copy"]:
        edges = images.border(x)
        if (opposite := edges > 155 if preprocessing["ground"] == "dark" else edges < 100).any():
            x[opposite] = 255 - x[opposite]
            notes.info.append(
                f"Inverted {counted(int(opposite.sum()), 'image')}, since the model was trained "
                f"on a {preprocessing['ground']} background."
            )
    if not preprocessing["backbone"]:
        return x
    extract, blocks = _extractor(preprocessing["backbone"]), []
    for start in range(0, len(x), _BATCH):
        batch = zip(x[start : start + _BATCH], pictures[start : start + _BATCH], strict=True)
        views = [
            images.for_backbone(small, p.large, preprocessing["backbone_side"])
            for small, p in batch
        ]
        blocks.append(extract(np.stack(views)))
    return np.concatenate(blocks)


def read(
    preprocessing: Preprocessing,
    source: Source,
    choices: Choices | None = None,
    limits: Limits = LIMITS,
) -> Inputs:
    """Read new examples and preprocess them as in training. With a backbone, this imports torch."""
    choices, notes = choices or Choices(), ImportNotes()
    preprocessing = _FORMAT.validate(preprocessing, "The model’s preprocessing")
    with (
        within(limits),
        notes.explaining_errors(),
        open_files(source, notes, choices.encoding) as (title, files),
    ):
        image_files, tables = reader.images_and_tables(files, notes)
        by_path = {str(file.path): file for file in image_files}
        image_files = [by_path[path] for path in natural_sort(by_path)]
        takes_images, table = preprocessing["kind"] == "images", None
        if takes_images and (
            pictures := _read_images(preprocessing, image_files, tables, choices, notes)
        ):
            lineup, x = pictures[0], _image_inputs(preprocessing, pictures[1], notes)
        elif (table := _read_table(preprocessing, tables, choices, notes)) is None:
            expected = "the rows of one table"
            if takes_images:
                expected = f"images or {expected}"
            raise InputError(
                f"This model takes {expected}, and {title} has {counted(len(tables), 'table')}. "
                "Give one."
            )
        elif takes_images:
            lineup, arrays = _pixel_rows(preprocessing, table, choices, notes)
            x = _image_inputs(
                preprocessing, pixels.resize(arrays, **_resize_options(preprocessing)), notes
            )
        elif preprocessing["kind"] == "table":
            lineup, x = _table_inputs(preprocessing, table, choices, notes)
        else:
            lineup, columns = _numeric_columns(
                preprocessing, table, math.prod(preprocessing["shape"]), choices, notes
            )
            x = np.stack([feature.values for feature in columns], axis=1).astype(np.float32)
    names, warnings = tuple(compress(lineup.names, lineup.is_read)), tuple(notes.warnings)
    all_notes, sheets = (*warnings, *notes.info), table.sheets if table else ()
    return Inputs(names, x, tuple(notes.skipped), all_notes, warnings, lineup, sheets)
