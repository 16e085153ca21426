"""Build labelled examples from image files. Their folders or a table give the labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gdvm.data.own import limits
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import images, parquet
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes, counted
from gdvm.data.own.inference import file_names, folders, labels, losses, manifest, pixels
from gdvm.data.own.inference.folders import LabelledFile
from gdvm.data.own.parsed_data import ParsedData, table_fields
from gdvm.data.own.raw_table import RawTable
from gdvm.errors import InputError
from gdvm.progress import Report

MOST_BESIDE_A_TABLE = 10
"""So many images may be only the figures of a table that does not name them."""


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


def _decoded(
    placed: Sequence[LabelledFile], notes: ImportNotes, report: Report
) -> tuple[list[tuple[LabelledFile, images.ResizedImage]], float | None]:
    """Those that can be read, and the value that became white if that is not the usual one."""
    kept = []
    for entry, found in zip(placed, images.decoded([e.file for e in placed], report), strict=True):
        if isinstance(found, str):
            notes.lose(entry.file.path, found, entry.tags or ())
        else:
            kept.append((entry, found))
    deep = [at for at, (_, picture) in enumerate(kept) if picture.peak]
    if not deep or not (white := images.white_for(max(kept[at][1].peak for at in deep))):
        return kept, None
    # The scale is known only now, and a scale for each image would hide which ones are darker.
    again = images.decoded([kept[at][0].file for at in deep], report, white)
    for at, found in zip(deep, again, strict=True):
        if not isinstance(found, str):
            kept[at] = kept[at][0], found
    notes.info.append(pixels.white_note(white))
    return kept, white


def read(
    title: str,
    files: Sequence[File],
    unread: Sequence[File],
    tables: list[RawTable],
    choices: Choices,
    notes: ImportNotes,
    report: Report,
) -> ParsedData | None:
    """None if nothing labels the images. The tables that do are taken out of `tables`.

    `unread` are the files of other kinds.
    """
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
                notes.lose(file.path, f"has no label in {table.name}")
        if any(column.aside == parquet.HOLDS_IMAGES for column in table.columns):
            notes.info.append(
                "The images are the inputs. Leave out their column to use the others."
            )
    else:
        if not has_classes and (not tables or len(files) > MOST_BESIDE_A_TABLE):
            placed = file_names.placed(files, about_folders := ImportNotes())
        if len({entry.tags for entry in placed}) < 2:
            return None
        if choices.label:
            raise InputError(
                f"{title} is labelled by its {'folders' if has_classes else 'file names'}, and has "
                f"no column {choices.label[0]!r}. Choose no label column."
            )
        notes.add(about_folders)
        notes.lost += losses.among_files(unread, placed)
    limits.check("classes", len({name for entry in placed for name in entry.tags or ()}), title)
    kept, white = _decoded(placed, notes, report)
    if placed and not kept:
        name, reason = notes.skipped[-1]
        raise InputError(f"No image in {title} can be read; {name} is {reason}. Check the files.")
    labelling = labels.Labelling([entry.tags for entry, _ in kept], multilabel, order)
    where = title
    if len(kept) < len(placed):
        where = "{}, without {} ({}) and any like it,".format(title, *notes.skipped[-1])
    classes, y = labels.encoded(labelling, where)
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
        white=white,
        sources={"file": [str(entry.file.path) for entry, _ in kept]},
        tasks=("multiclass", "multilabel"),
        **shown,
    )
