"""Build labelled examples from image files. Their folders or a table give the labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gdvm.data.own import limits
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import images
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes, counted
from gdvm.data.own.inference import folders, labels, manifest
from gdvm.data.own.inference.folders import LabelledFile
from gdvm.data.own.parsed_data import ParsedData, table_fields
from gdvm.data.own.raw_table import RawTable
from gdvm.errors import InputError
from gdvm.progress import Report


def _listings(
    files: Sequence[File],
    tables: list[RawTable],
    choices: Choices,
    notes: ImportNotes,
    *,
    needed: bool,
) -> dict[RawTable, manifest.Listing]:
    """Where folders give classes, a table must show that it is meant to overrule them."""
    index = manifest.Index(files if tables else ())
    naming = {s: names for s in tables if len(s.columns) > 1 and (names := index.column(s))}
    naming = {s: names for s, names in naming.items() if "submission" not in s.name.lower()}
    plain = replace(choices, label=())
    evident = {s: names for s, names in naming.items() if manifest.label_columns(s, names, plain)}
    chosen = evident or (naming if needed or choices.label else {})
    return {s: manifest.read(s, names, index, choices, notes) for s, names in chosen.items()}


def read(
    title: str,
    files: Sequence[File],
    tables: list[RawTable],
    choices: Choices,
    notes: ImportNotes,
    report: Report,
) -> ParsedData | None:
    """None if nothing labels the images. The tables that do are taken out of `sheets`."""
    about_folders = ImportNotes()
    placed = folders.placed(files, about_folders)
    has_classes = len({entry.tags for entry in placed}) > 1
    multilabel, order = choices.task == "multilabel", tuple[str, ...]()
    shown: dict[str, Any] = {}
    if listings := _listings(files, tables, choices, notes, needed=not has_classes):
        tables[:] = [table for table in tables if table not in listings]
        table, first = next(iter(listings.items()))
        placed = manifest.merged([entry for found in listings.values() for entry in found.placed])
        several = any(len(entry.tags or ()) > 1 for entry in placed)
        multilabel |= any(found.labelling.multilabel for found in listings.values())
        multilabel |= several and choices.task is None
        order, shown = first.labelling.order, table_fields(table) | {"label": first.label}
        notes.info.append(f"The labels are from {' and '.join(s.name for s in listings)}.")
        named = {entry.file.path for entry in placed}
        for file in files:
            if file.path not in named:
                notes.skip(file.path, f"has no label in {table.name}")
    elif has_classes:
        if choices.label:
            raise InputError(
                f"{title} is labelled by its folders, and has no column {choices.label[0]!r}. "
                "Choose no label column."
            )
        notes.add(about_folders)
    else:
        return None
    limits.check("classes", len({name for entry in placed for name in entry.tags or ()}), title)
    decoded = images.decoded([entry.file for entry in placed], notes, report)
    kept: list[tuple[LabelledFile, images.ResizedImage]] = [
        (entry, picture) for entry, picture in zip(placed, decoded, strict=True) if picture
    ]
    if placed and not kept:
        name, reason = notes.skipped[-1]
        raise InputError(f"No image in {title} can be read; {name} is {reason}. Check the files.")
    labelling = labels.Labelling([entry.tags for entry, _ in kept], multilabel, order)
    classes, y = labels.encoded(labelling, title)
    x = images.stacked([picture for _, picture in kept])
    photos = tuple(picture.large for _, picture in kept)
    if any(photos):
        notes.info.append(
            f"{counted(len(x), 'image')}, resized to {x.shape[2]}×{x.shape[3]} for small networks "
            f"and to {images.LARGE}×{images.LARGE} for a pretrained backbone."
        )
    return ParsedData(
        title=title,
        classes=classes,
        y=y,
        parts=np.array([entry.part for entry, _ in kept], np.int8),
        images=x,
        photos=photos,
        tasks=("multiclass", "multilabel"),
        **shown,
    )
