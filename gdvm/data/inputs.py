"""Turn new images or rows into a model's inputs, as `catalogue.preprocessing` describes."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import photos
from gdvm.data.backbones import BACKBONES
from gdvm.data.own import reader, source_rows, vectorizer, vocabulary
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import dates, file_types, images, npz, numbers, parquet, projector
from gdvm.data.own.formats.files import File, Source, gathered
from gdvm.data.own.import_notes import ImportNotes, Omitted, counted, listed
from gdvm.data.own.inference import features, pixels
from gdvm.data.own.limits import LIMITS, Limits, within
from gdvm.data.own.raw_table import Column, RawTable, numbered
from gdvm.data.own.source_rows import Lineup
from gdvm.errors import InputError
from gdvm.storage import migrations
from gdvm.storage.files import Record
from gdvm.storage.reader import Format

Preprocessing = Mapping[str, Any]
_Lined = tuple[Lineup, NDArray[Any]]
_RowNotes = dict[int, list[str]]
"""By the index of a row in its table."""

_BATCH, _MOST_DOUBTS = 25, 5
_FORMAT = Format(
    Record,
    "Export the model again.",
    version=vectorizer.VERSION,
    version_key="version",
    migrate=migrations.preprocessing,
)


class Inputs(NamedTuple):
    names: tuple[str, ...]
    """Of the files, or each row's identifier or else its number from 1."""
    x: NDArray[Any]
    skipped: tuple[Omitted, ...]
    notes: tuple[str, ...]
    """The warnings, and then the rest."""
    warnings: tuple[str, ...] = ()
    lineup: Lineup | None = None
    """All that was given, with what was skipped in its place."""


def _lineup(
    how: Preprocessing, table: RawTable, used: Sequence[Column], notes: _RowNotes | None = None
) -> Lineup:
    label = {*how.get("label", ()), *table.label}
    naming = source_rows.naming(table, {column.name for column in used}, label)
    return source_rows.of_table(table, naming, notes or {})


def _where(table: RawTable, at: int) -> str:
    """A row by its number in the output, which does not count the header, and in the file."""
    return f"row {table.lines[at] - table.header_line} of the predictions ({table.row(at)})"


def _numeric(
    table: RawTable, columns: Sequence[Column], choices: Choices, notes: ImportNotes
) -> list[features.Feature]:
    mark, found = numbers.decimal_mark(table, choices), []
    for column in columns:
        is_dated = dates.holds_dates(column)
        parsed = dates.parse(column, table) if is_dated else numbers.parse(column, mark, table)
        if len(parsed.strays) > len(table) / 2:
            raise InputError(
                f"Column {column.name!r} of {table.name} should hold numbers, but has "
                f"{listed([column.texts()[parsed.strays[0]]])}. Give the columns as in training."
            )
        features.tell(column, parsed, table, notes)
        found.append(features.Feature(column.name, None, parsed.values))
    return found


def _matched(how: Preprocessing, table: RawTable) -> list[Column]:
    """By name if both tables have names, and else by place."""
    wanted = [step["name"] for step in how["columns"]]
    named = {alias: column for column in table.columns for alias in column.aliases}
    named |= {column.name.casefold(): column for column in table.columns}
    named |= {column.name: column for column in table.columns}
    lacking = [name for name in wanted if name not in named and name.casefold() not in named]
    if table.header is not False and how["named"] is not False and not lacking:
        return [named.get(name) or named[name.casefold()] for name in wanted]
    is_bare = table.header is False or table.names[0] == "column 1" == wanted[0]
    if is_bare or how["named"] is False or wanted[0] == "column 1":
        unlabelled = [name for name in how["header"] if name not in how["label"]]
        for order in (how["header"], unlabelled, wanted):
            if len(order) == len(table.columns):
                placed = dict(zip(order, table.columns, strict=True))
                return [placed[name] for name in wanted]
        raise InputError(
            f"{table.name} has {counted(len(table.columns), 'column')}, and the model was trained "
            f"on {len(unlabelled)} beside the label. Give the same columns in the same order."
        )
    raise InputError(f"{table.name} lacks {listed(lacking)}. Give the columns as in training.")


def _doubts(
    step: vectorizer.Step, feature: features.Feature, table: RawTable, notes: ImportNotes
) -> dict[int, str]:
    """By row: how its value is unlike any that the model was trained on."""
    name, written, values = feature
    found = dict.fromkeys(np.flatnonzero(np.isnan(values)).tolist(), f"{name} is missing")
    if written is not None:
        new = [at for at, place in enumerate(vectorizer.places(step, written)) if place < 0]
        if len(rows := np.flatnonzero(np.isin(values, new))):
            notes.warnings.append(
                f"New in column {name!r}, so taken as missing: "
                f"{listed(written[at] for at in new)}, first in {_where(table, rows[0])}."
            )
        return found | dict.fromkeys(rows.tolist(), f"{name} has a new value, taken as missing")
    if len(rows := vectorizer.far_rows(step, values)):
        low, high = step["low"], step["high"]
        notes.warnings.append(
            f"Column {name!r} has {counted(len(rows), 'value')} far outside the training range of "
            f"about {low:.5g} to {high:.5g}: first {values[rows[0]]:g} in "
            f"{_where(table, rows[0])}. The model cannot be trusted there. Check the value and "
            "its unit."
        )
    return found | dict.fromkeys(rows.tolist(), f"{name} is far outside the training range")


def _table(how: Preprocessing, table: RawTable, choices: Choices, notes: ImportNotes) -> _Lined:
    steps, used = how["columns"], _matched(how, table)
    pairs = list(zip(steps, used, strict=True))
    measured = iter(_numeric(table, [c for s, c in pairs if "categories" not in s], choices, notes))
    found = [
        features.categorical(column, as_written=True) if "categories" in step else next(measured)
        for step, column in pairs
    ]
    doubts: _RowNotes = defaultdict(list)
    for step, feature in zip(steps, found, strict=True):
        for row, doubt in _doubts(step, feature, table, notes).items():
            if len(doubts[row]) < _MOST_DOUBTS or "far outside" in doubt:
                doubts[row].append(doubt)
    return _lineup(how, table, used, doubts), vectorizer.apply(steps, found)


def _plain_columns(
    how: Preprocessing, table: RawTable, count: int, choices: Choices, notes: ImportNotes
) -> tuple[Lineup, list[features.Feature]]:
    """Exactly `count` columns of numbers, once any labels and names are set aside."""
    columns = list(table.columns)
    if len(columns) > count:
        labels = {*how.get("label", ()), *table.label, *how["classes"]}
        columns = [
            column
            for column in columns
            if column.name not in labels
            and not vocabulary.is_identifier(column.name)
            and vocabulary.label_rank(column.name) != 0
        ]
    if len(columns) > count:
        columns = [c for c in columns if not c.aside and any(map(numbers.parse_cell, c.texts(20)))]
    if len(columns) != count:
        raise InputError(
            f"{table.name} has {counted(len(columns), 'input column')}, and the model takes "
            f"{count:,}. Give one row of {count:,} numbers for each example."
        )
    found = _numeric(table, columns, choices, notes)
    for name, _, values in found:
        if len(gaps := np.flatnonzero(np.isnan(values))):
            raise InputError(f"{table.row(int(gaps[0]))} has no number in {name!r}. Fill it in.")
    return _lineup(how, table, columns), found


def _rows(
    how: Preprocessing, files: Sequence[File], choices: Choices, notes: ImportNotes
) -> RawTable | None:
    """None unless the files are one table."""
    if len(files) != 1:
        return projector.read(files, choices, notes)
    if choices.header is None and all("categories" in step for step in how.get("columns", [{}])):
        choices = replace(choices, header=how["named"])  # A few rows of words do not show it.
    return file_types.read_table(files[0], choices, notes, may_be_ragged=True)


def _pixel_rows(
    how: Preprocessing, table: RawTable, choices: Choices, notes: ImportNotes
) -> _Lined:
    channels, side, _ = how["image_shape"]
    layout = pixels.PixelLayout(**how["pixels"]) if how.get("pixels") else None
    count = layout.channels * layout.side**2 if layout else channels * side**2
    lineup, found = _plain_columns(how, table, count, choices, notes)
    layout = layout or pixels.layout(found, wanted=True)
    assert layout
    if (peak := max(feature.values.max() for feature in found)) > 1.5 * layout.white:
        notes.warnings.append(_too_bright(table.name, peak, layout.white))
    return lineup, pixels.of_rows(found, layout)


def _too_bright(name: object, peak: float, white: float) -> str:
    return (
        f"{name} has values up to {peak:,.0f}, far outside the training range, in which "
        f"{white:,.0f} was white. Scale the pixels as they were in training."
    )


def _image_files(
    how: Preprocessing, files: Sequence[File], size: dict[str, Any], notes: ImportNotes
) -> tuple[Lineup, list[images.ResizedImage]]:
    white = how.get("white")
    decoded = list(images.decoded(files, reader.silent, white, **size))
    names = [str(file.path) for file in files]
    found = {
        name: each for name, each in zip(names, decoded, strict=True) if not isinstance(each, str)
    }
    reasons = [each if isinstance(each, str) else "" for each in decoded]
    notes.skipped += [Omitted(*pair) for pair in zip(names, reasons, strict=True) if pair[1]]
    if not found:
        name, reason = notes.skipped[-1]
        raise InputError(f"No image can be read: {name} is {reason}. Give a JPEG or PNG.")
    brightest = max(found, key=lambda name: found[name].peak)
    if (peak := found[brightest].peak) > 1.5 * (white or math.inf):
        notes.warnings.append(_too_bright(brightest, peak, how["white"]))
    elif not white and 255 < peak < 2**13:
        notes.warnings.append(
            f"These images use only {int(peak).bit_length()} of their 16 bits, and this model has "
            "no scale for such images, so it sees them nearly black. Train it again."
        )
    remarks = [reason and f"skipped: {reason}" for reason in reasons]
    return Lineup(names, {}, remarks, [not reason for reason in reasons]), list(found.values())


def _pictures(
    how: Preprocessing, shown: list[File], tables: list[File], choices: Choices, notes: ImportNotes
) -> tuple[Lineup, list[images.ResizedImage]] | None:
    """From image files, or from the images in an NPZ or Parquet file. None if there are none."""
    size = _size(how)
    if shown or len(tables) != 1:
        return _image_files(how, shown, size, notes) if shown else None
    (file,), name = tables, str(tables[0].path)
    if embedded := parquet.images_in(file, choices):
        files, pictures = _image_files(how, embedded, size, notes)
        rows = _lineup(how, file_types.read_table(file, choices, notes), ())
        return files._replace(names=rows.names, carried=rows.carried), pictures
    if (
        file.suffix == ".npz"
        and (x := npz.read(file.read(), name, choices, ImportNotes()).x).ndim > 2
    ):
        arrays = pixels.of_array(x, name, how.get("white"))
        if x.max() > 1.5 * (how.get("white") or math.inf):
            notes.warnings.append(_too_bright(name, x.max(), how["white"]))
        return _lineup(how, RawTable(name, (), numbered(len(x))), ()), pixels.resized(
            arrays, **size
        )
    return None


def _size(how: Preprocessing) -> dict[str, Any]:
    return {"side": how["image_shape"][1], "large": how["large_copy"]}


@cache
def _extractor(backbone: str) -> Callable[[photos.Pixels], NDArray[np.float32]]:
    from gdvm.data.backbones import networks

    return networks.load(BACKBONES[backbone])


def _from_pictures(
    how: Preprocessing, found: Sequence[images.ResizedImage], notes: ImportNotes
) -> NDArray[Any]:
    x = images.stacked(found, how["image_shape"])
    if how["ground"] and not how["large_copy"]:
        edges = images.border(x)
        if (opposite := edges > 155 if how["ground"] == "dark" else edges < 100).any():
            x[opposite] = 255 - x[opposite]
            notes.info.append(
                f"Inverted {counted(int(opposite.sum()), 'image')}, since the model was trained "
                f"on a {how['ground']} ground."
            )
    if not how["backbone"]:
        return x
    extract, blocks = _extractor(how["backbone"]), []
    for at in range(0, len(x), _BATCH):
        batch = zip(x[at : at + _BATCH], found[at : at + _BATCH], strict=True)
        views = [images.for_backbone(small, p.large, how["backbone_side"]) for small, p in batch]
        blocks.append(extract(np.stack(views)))
    return np.concatenate(blocks)


def read(
    preprocessing: Preprocessing,
    source: Source,
    choices: Choices | None = None,
    limits: Limits = LIMITS,
) -> Inputs:
    """With a backbone, this imports torch."""
    how = _FORMAT.validate(preprocessing, "The model’s preprocessing")
    choices, notes = choices or Choices(), ImportNotes()
    with (
        within(limits),
        notes.explaining_errors(),
        gathered(source, notes, choices.encoding) as (title, files),
    ):
        shown, tables = reader.sort(files, notes)
        takes_images = how["kind"] == "images"
        if takes_images and (pictures := _pictures(how, shown, tables, choices, notes)):
            lineup, x = pictures[0], _from_pictures(how, pictures[1], notes)
        elif (table := _rows(how, tables, choices, notes)) is None:
            raise InputError(
                f"This model takes {'images or ' * takes_images}the rows of one table, and "
                f"{title} has {counted(len(tables), 'table')}. Give one."
            )
        elif takes_images:
            lineup, arrays = _pixel_rows(how, table, choices, notes)
            x = _from_pictures(how, pixels.resized(arrays, **_size(how)), notes)
        elif how["kind"] == "table":
            lineup, x = _table(how, table, choices, notes)
        else:
            lineup, found = _plain_columns(how, table, math.prod(how["shape"]), choices, notes)
            x = np.stack([feature.values for feature in found], axis=1).astype(np.float32)
    names, warnings = tuple(compress(lineup.names, lineup.is_read)), tuple(notes.warnings)
    return Inputs(names, x, tuple(notes.skipped), (*warnings, *notes.info), warnings, lineup)
