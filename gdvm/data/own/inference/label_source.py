"""Decide whether images are labelled by their folders, or by the tables that name them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from gdvm.data.own import vocabulary
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.inference import manifest
from gdvm.data.own.inference.folders import LabelledFile
from gdvm.data.own.raw_table import Column, RawTable

FOLDER = "folder"
"""The choice of label that means the images' folders, unless a column has this name."""

_Naming = Mapping[RawTable, Column]
"""Tables, each with its column of file names."""


def _are_numbered(folders: set[str]) -> bool:
    """Whether the folders differ only in a number, as part_1 and part_2 do."""
    stems = {" ".join(vocabulary.words(name)) for name in folders}
    return len(stems) == 1 and vocabulary.label_rank(stems.pop()) is None


def _beside_folders(
    naming: _Naming, index: manifest.Index, by_folder: Sequence[LabelledFile]
) -> dict[RawTable, str]:
    """The label column of each table that continues or repeats the folders' classes.

    Raises `Ambiguous` if most images could as well be labelled by some other column.
    """
    folder_of = {entry.file.path: entry.tags[0] for entry in by_folder if entry.tags}
    classes = set(folder_of.values())
    label, rivals, disputed = {}, {}, set()
    for table, names in naming.items():
        matches = (index.find(text, PurePosixPath(table.name)) for text in names.texts())
        folders = [folder_of.get(files[0].path) if files else "" for files in matches]
        columns = manifest.possible_labels(table, names)
        of_classes = [c.name for c in table.columns if set() < {*c.texts()} - {""} <= classes]
        repeating = [c for c in columns if _is_renaming(c.texts(), folders)]
        if of_classes and None in folders:  # It labels images that lie in no class's folder.
            label[table] = of_classes[0]
        elif columns != repeating and (not (repeating or of_classes) or _are_numbered(classes)):
            rivals[table] = [column.name for column in columns]
            disputed |= set(filter(None, folders))
        elif of_classes and len(table) >= len(folder_of):
            label[table] = of_classes[0]
    if len(disputed) > 1 and sum(map(len, rivals)) > len(folder_of) / 2:
        table, options = next(iter(rivals.items()))
        raise Ambiguous(
            f"The classes could be the folders {listed(sorted(classes), 3)}, or a column of "
            f"{table.name}. Choose the label from {listed(options, 20)}, or {FOLDER!r} for the "
            "folders.",
            "label",
            [*options, FOLDER],
        )
    return label


def _is_renaming(cells: Sequence[str], folders: Sequence[str | None]) -> bool:
    """Whether the cells divide the images just as their folders do."""
    pairs = {(cell, folder) for cell, folder in zip(cells, folders, strict=True) if folder}
    return len(pairs) == len({cell for cell, _ in pairs}) == len({folder for _, folder in pairs})


def listings(
    files: Sequence[File],
    by_folder: Sequence[LabelledFile],
    tables: Sequence[RawTable],
    choices: Choices,
    notes: ImportNotes,
) -> dict[RawTable, manifest.Listing]:
    """Read the tables that label the images. There are none if the folders alone do."""
    index = manifest.Index(files if tables else ())
    naming = {
        table: names
        for table in tables
        if len(table.columns) > 1
        and "submission" not in table.name.lower()
        and (names := index.column(table))
    }
    if choices.label == (FOLDER,) and not any(FOLDER in table.names for table in naming):
        return {}
    unchosen = replace(choices, label=())
    evident = [t for t, names in naming.items() if manifest.label_columns(t, names, unchosen)]
    if evident or choices.label or len({entry.tags for entry in by_folder}) < 2:
        chosen = dict.fromkeys(evident or naming, choices)
    else:
        label = _beside_folders(naming, index, by_folder)
        chosen = {table: replace(choices, label=(name,)) for table, name in label.items()}
    return {
        table: manifest.read(table, naming[table], index, table_choices, notes)
        for table, table_choices in chosen.items()
    }


def with_other_parts(
    by_table: list[LabelledFile], by_folder: Sequence[LabelledFile]
) -> list[LabelledFile]:
    """Add the parts that only folders label, as in train/CLASS/ beside a table for val/."""
    parts, paths = {entry.part for entry in by_table}, {entry.file.path for entry in by_table}
    others = [e for e in by_folder if e.part not in parts and e.file.path not in paths]
    shares_classes = {entry.tags for entry in others} & {entry.tags for entry in by_table}
    return manifest.merged([*by_table, *others]) if shares_classes else by_table
