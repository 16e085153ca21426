"""Turn new images or rows into a model's inputs, as `catalogue.preprocessing` describes."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import photos
from gdvm.data.backbones import BACKBONES
from gdvm.data.own import reader, vectorizer, vocabulary
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import file_types, images, npz, numbers
from gdvm.data.own.formats.files import File, Source, gathered
from gdvm.data.own.import_notes import ImportNotes, Omitted, counted, listed
from gdvm.data.own.inference import features, pixels
from gdvm.data.own.limits import LIMITS, Limits, within
from gdvm.data.own.raw_table import Column, RawTable
from gdvm.errors import InputError
from gdvm.storage.files import Record
from gdvm.storage.reader import Format

Preprocessing = Mapping[str, Any]
_Named = tuple[list[str], NDArray[Any]]

_BATCH = 25
_FORMAT = Format(
    Record, "Export the model again.", version=vectorizer.VERSION, version_key="version"
)


class Inputs(NamedTuple):
    names: tuple[str, ...]
    """Of the files, or each row's identifier or else its number from 1."""
    x: NDArray[Any]
    skipped: tuple[Omitted, ...]
    notes: tuple[str, ...]


def _row_names(table: RawTable) -> list[str]:
    for column in table.columns:
        if vocabulary.is_identifier(column.name) and len({*column.texts()}) == len(table):
            return column.texts()
    return list(map(str, range(1, len(table) + 1)))


def _numeric(
    table: RawTable, columns: Sequence[Column], choices: Choices, notes: ImportNotes
) -> list[features.Feature]:
    mark, found = numbers.decimal_mark(table, choices), []
    for column in columns:
        parsed = numbers.parse(column, mark, table)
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
    named = {column.name.casefold(): column for column in table.columns}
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


def _table(how: Preprocessing, file: File, choices: Choices, notes: ImportNotes) -> _Named:
    steps = how["columns"]
    if choices.header is None and all("categories" in step for step in steps):
        choices = replace(choices, header=how["named"])  # A few rows of words do not show it.
    table = file_types.read_table(file, choices, notes)
    pairs = list(zip(steps, _matched(how, table), strict=True))
    measured = iter(_numeric(table, [c for s, c in pairs if "categories" not in s], choices, notes))
    found = [features.categorical(c) if "categories" in s else next(measured) for s, c in pairs]
    for step, (name, written, _) in zip(steps, found, strict=True):
        if written:
            places = zip(written, vectorizer.places(step, written), strict=True)
            if new := [word for word, place in places if place < 0]:
                notes.warnings.append(
                    f"New in column {name!r}, so taken as missing: {listed(new)}."
                )
    return _row_names(table), vectorizer.apply(steps, found)


def _plain_columns(
    how: Preprocessing, table: RawTable, count: int, choices: Choices, notes: ImportNotes
) -> list[features.Feature]:
    """Exactly `count` columns of numbers, once any labels and identifiers are set aside."""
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
    if len(columns) != count:
        raise InputError(
            f"{table.name} has {counted(len(columns), 'input column')}, and the model takes "
            f"{count:,}. Give one row of {count:,} numbers for each example."
        )
    found = _numeric(table, columns, choices, notes)
    for name, _, values in found:
        if len(gaps := np.flatnonzero(np.isnan(values))):
            raise InputError(f"{table.row(int(gaps[0]))} has no number in {name!r}. Fill it in.")
    return found


def _pixel_rows(how: Preprocessing, file: File, choices: Choices, notes: ImportNotes) -> _Named:
    if (
        file.suffix == ".npz"
        and (x := npz.read(file.read(), str(file.path), ImportNotes()).x).ndim > 2
    ):
        return list(map(str, range(1, len(x) + 1))), pixels.of_array(x, str(file.path))
    table = file_types.read_table(file, choices, notes)
    channels, side, _ = how["image_shape"]
    layout = pixels.PixelLayout(**how["pixels"]) if how.get("pixels") else None
    count = layout.channels * layout.side**2 if layout else channels * side**2
    found = _plain_columns(how, table, count, choices, notes)
    layout = layout or pixels.layout(found, wanted=True)
    assert layout
    return _row_names(table), pixels.of_rows(found, layout)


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
    how, choices, notes = preprocessing, choices or Choices(), ImportNotes()
    _FORMAT.validate(how, "The model’s preprocessing")
    with within(limits), gathered(source, notes) as (title, files):
        shown, table_files = reader.sort(files, notes)
        takes_images = how["kind"] == "images"
        size = {"side": how["image_shape"][1], "large": how["large_copy"]} if takes_images else {}
        if takes_images and shown:
            decoded = list(images.decoded(shown, notes, reader.silent, **size))
            names = [str(file.path) for file, found in zip(shown, decoded, strict=True) if found]
            if not names:
                name, reason = notes.skipped[-1]
                raise InputError(f"No image can be read: {name} is {reason}. Give a JPEG or PNG.")
            x = _from_pictures(how, [found for found in decoded if found], notes)
        elif len(table_files) != 1:
            raise InputError(
                f"This model takes {'images or ' * takes_images}the rows of one table, and "
                f"{title} has {counted(len(table_files), 'table')}. Give one."
            )
        elif takes_images:
            names, arrays = _pixel_rows(how, table_files[0], choices, notes)
            x = _from_pictures(how, pixels.resized(arrays, **size), notes)
        elif how["kind"] == "table":
            names, x = _table(how, table_files[0], choices, notes)
        else:
            table = file_types.read_table(table_files[0], choices, notes)
            found = _plain_columns(how, table, math.prod(how["shape"]), choices, notes)
            names = _row_names(table)
            x = np.stack([feature.values for feature in found], axis=1).astype(np.float32)
    return Inputs(tuple(names), x, tuple(notes.skipped), (*notes.warnings, *notes.info))
