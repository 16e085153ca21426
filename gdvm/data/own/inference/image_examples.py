"""Build labelled examples from image files. Their folders or a table give the labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gdvm.data.own import limits
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import images, parquet
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes, counted
from gdvm.data.own.inference import (
    file_names,
    folders,
    grouping,
    label_source,
    labels,
    losses,
    manifest,
    pixels,
)
from gdvm.data.own.inference.folders import LabelledFile
from gdvm.data.own.parsed_data import ParsedData, table_fields
from gdvm.data.own.raw_table import RawTable
from gdvm.errors import InputError
from gdvm.progress import Report

MOST_BESIDE_A_TABLE = 10
"""Up to this many images may just be illustrations beside a table that does not name them."""


def _decoded(
    labelled: Sequence[LabelledFile], notes: ImportNotes, report: Report
) -> tuple[list[tuple[LabelledFile, images.ResizedImage]], float | None]:
    """Decode the readable images. Also return the value that became white, if it is unusual."""
    decoded = []
    for entry, result in zip(
        labelled, images.decode_files([e.file for e in labelled], report), strict=True
    ):
        if isinstance(result, str):
            notes.lose(entry.file.path, result, entry.tags or ())
        else:
            decoded.append((entry, result))
    deep = [index for index, (_, picture) in enumerate(decoded) if picture.peak]
    if not deep or not (white := images.white_for(max(decoded[index][1].peak for index in deep))):
        return decoded, None
    # The scale is known only now, and a scale for each image would hide which ones are darker.
    rescaled = images.decode_files([decoded[index][0].file for index in deep], report, white)
    for index, result in zip(deep, rescaled, strict=True):
        if not isinstance(result, str):
            decoded[index] = decoded[index][0], result
    notes.info.append(pixels.white_note(white))
    return decoded, white


def read(
    title: str,
    files: Sequence[File],
    unread: Sequence[File],
    tables: list[RawTable],
    choices: Choices,
    notes: ImportNotes,
    report: Report,
) -> ParsedData | None:
    """Build the examples, or return None if nothing labels the images.

    The tables that give labels are removed from `tables`. `unread` are the files of other kinds.
    """
    label_notes, all_tables = ImportNotes(), list(tables)
    labelled = folders.label_files(files, label_notes)
    has_classes = len({entry.tags for entry in labelled}) > 1
    multilabel, order = choices.task == "multilabel", tuple[str, ...]()
    table_preview: dict[str, Any] = {}
    if listings := label_source.listings(files, labelled, tables, choices, notes):
        tables[:] = [table for table in tables if table not in listings]
        table, first = next(iter(listings.items()))
        by_table = manifest.merged(
            [entry for listing in listings.values() for entry in listing.labelled]
        )
        labelled = label_source.with_other_parts(by_table, labelled)
        several = any(len(entry.tags or ()) > 1 for entry in labelled)
        multilabel |= any(listing.labelling.multilabel for listing in listings.values())
        multilabel |= several and choices.task is None
        order, table_preview = first.labelling.order, table_fields(table) | {"label": first.label}
        origins = [listed_table.name for listed_table in listings]
        if len(labelled) > len(by_table):
            origins.insert(0, "the folders")
        notes.info.append(f"The labels are from {' and '.join(origins)}.")
        named = {entry.file.path for entry in labelled}
        for file in files:
            if file.path not in named:
                notes.lose(file.path, f"has no label in {table.name}")
        if any(column.unused_reason == parquet.HOLDS_IMAGES for column in table.columns):
            notes.info.append(
                "The images are the inputs. Leave out their column to use the others."
            )
    else:
        if not has_classes and (not tables or len(files) > MOST_BESIDE_A_TABLE):
            labelled = file_names.label_files(files, label_notes := ImportNotes())
        if len({entry.tags for entry in labelled}) < 2:
            return None
        if choices.label not in ((), (label_source.FOLDER,)):
            raise InputError(
                f"{title} is labelled by its {'folders' if has_classes else 'file names'}, and has "
                f"no column {choices.label[0]!r}. Choose no label column."
            )
        notes.add(label_notes)
        notes.lost += losses.among_files(unread, labelled)
    limits.check("classes", len({name for entry in labelled for name in entry.tags or ()}), title)
    decoded, white = _decoded(labelled, notes, report)
    if labelled and not decoded:
        name, reason = notes.skipped[-1]
        raise InputError(f"No image in {title} can be read; {name} is {reason}. Check the files.")
    labelling = labels.Labelling([entry.tags for entry, _ in decoded], multilabel, order)
    where = title
    if len(decoded) < len(labelled):
        where = "{}, without {} ({}) and any like it,".format(title, *notes.skipped[-1])
    classes, y = labels.encode(labelling, where, notes)
    x = images.stack([picture for _, picture in decoded])
    photos = tuple(picture.large for _, picture in decoded)
    if any(photos):
        notes.info.append(
            f"{counted(len(x), 'image')}, resized to {x.shape[2]}×{x.shape[3]} for small networks "
            f"and to {images.LARGE}×{images.LARGE} for a pretrained backbone."
        )
    parsed = ParsedData(
        title=title,
        classes=classes,
        y=y,
        parts=np.array([entry.part for entry, _ in decoded], np.int8),
        images=x,
        photos=photos,
        white=white,
        sources={"file": [str(entry.file.path) for entry, _ in decoded]},
        tasks=("multiclass", "multilabel"),
        **table_preview,
    )
    described = manifest.rows_of([entry.file for entry, _ in decoded], all_tables)
    return grouping.grouped(parsed, described, choices, notes)
