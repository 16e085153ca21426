"""Label images from a table that lists their file names."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from gdvm.data import groups
from gdvm.data.own import splits, vocabulary
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats import parquet
from gdvm.data.own.formats.files import File
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.inference import labels
from gdvm.data.own.inference.folders import LabelledFile
from gdvm.data.own.raw_table import Column, RawTable, row_numbers

_GEOMETRY = {
    *("width", "height", "size", "channels", "format", "w", "h", "x", "y"),
    *("xmin", "xmax", "ymin", "ymax", "left", "top", "right", "bottom"),
}
"""Words in the names of columns that give an image's size or a bounding box."""


def _part(path: PurePosixPath) -> int | None:
    parts = (vocabulary.part(name) for name in reversed(path.parts))
    return next((part for part in parts if part is not None), None)


class Index:
    """Finds an image by the end of its path, in any case, with or without its extension."""

    def __init__(self, files: Sequence[File]) -> None:
        self._count = len(files)
        self._ends: dict[str, list[File]] = defaultdict(list)
        for file in files:
            *folders, name = (part.casefold() for part in file.path.parts)
            stem = file.stem.casefold()
            for last in {name, stem, stem.lstrip("0") if stem.isdecimal() else stem}:
                for start in range(len(folders) + 1):
                    self._ends["/".join([*folders[start:], last])].append(file)

    def find(self, written: str, table_path: PurePosixPath) -> list[File]:
        parts = written.casefold().replace("\\", "/").split("/")
        for start in range(len(parts) if written else 0):
            if matches := self._ends.get("/".join(parts[start:])):
                if len(matches) == 1 or len(matches) > 20:
                    return matches
                beside = [file for file in matches if file.path.parent == table_path.parent]
                same_part = [
                    file for file in matches if _part(file.path.parent) == _part(table_path)
                ]
                exact = [file for file in matches if file.path == table_path.parent / written]
                return exact or beside or same_part or matches
        return []

    def column(self, table: RawTable) -> Column | None:
        """The column that names the most images, if it does so in a fair share of its rows."""

        def named(column: Column) -> tuple[int, bool]:
            texts = set(column.texts(500))
            count = sum(len(self.find(text, PurePosixPath(table.name))) == 1 for text in texts)
            return count, not all(map(str.isdecimal, texts))

        counts = {column: named(column) for column in table.columns[:50]}
        # Row numbers may happen to match 1.jpg, 2.jpg and so on.
        best = max(counts, key=lambda c: (counts[c][1] and counts[c][0] > 1, counts[c]))
        enough = min(len(table), 500) / 20
        if not counts[best][1]:
            enough = min(max(len(table), self._count / 5), 500) / 2
        return best if counts[best][0] >= max(1, enough) else None


class Listing(NamedTuple):
    labelled: list[LabelledFile]
    labelling: labels.Labelling
    label: tuple[str, ...]


def label_columns(table: RawTable, names: Column, choices: Choices) -> list[Column]:
    """The evident label columns, if any. Beside images, columns of 0 and 1 can only be labels."""
    others = [c for c in table.columns if c is not names and not splits.parts_in(c)]
    flags = list(filter(labels.is_flag, others))
    return others and (
        labels.evident_columns(table, others, choices) or (flags if len(flags) > 1 else [])
    )


def possible_labels(table: RawTable, names: Column) -> list[Column]:
    """The columns that could be labels. Several nameless columns of numbers are bounding boxes."""
    columns = [
        column
        for column in table.columns
        if column is not names
        and not (splits.parts_in(column) or vocabulary.is_identifier(column.name))
        and _GEOMETRY.isdisjoint(vocabulary.words(column.name))
        and labels.could_be_label(column)
    ]
    if table.header is False and len(table.columns) > 2:
        return list(filter(labels.holds_words, columns))
    return columns


def _only_label(
    table: RawTable, names: Column, others: Sequence[Column], notes: ImportNotes
) -> list[Column]:
    """The label, where no name points to it. Raises `Ambiguous` if several columns could be it."""
    possible = [column for column in possible_labels(table, names) if column in others]
    divisions = {groups.from_keys(np.array(column.texts())).tobytes() for column in possible}
    if len(divisions) > 1:
        options = [column.name for column in possible]
        raise Ambiguous(
            f"Several columns of {table.name} could label the images. Choose the label from "
            f"{listed(options, 20)}.",
            "label",
            options,
        )
    return labels.guess(table, possible or others, notes)


def read(
    table: RawTable, names: Column, index: Index, choices: Choices, notes: ImportNotes
) -> Listing:
    split_columns = {
        column: parts for column in table.columns if (parts := splits.parts_in(column))
    }
    others = [
        column for column in table.columns if column is not names and column not in split_columns
    ]
    others = [column for column in others if column.unused_reason != parquet.NAMES_FILES]
    columns = label_columns(table, names, choices)
    columns = columns or (others if len(others) == 1 else _only_label(table, names, others, notes))
    labelling = labels.read(table, columns, choices, notes)
    table_path, given = PurePosixPath(table.name), next(iter(split_columns.values()), None)
    labelled = []
    for row, (written, tags) in enumerate(zip(names.texts(), labelling.tags, strict=True)):
        files = index.find(written, table_path)
        if len(files) != 1:
            reason = "several images are" if files else "no image is"
            notes.lose(table.row(row), f"{reason} called {written!r}", tags or ())
        elif tags is not None:
            part = given[row] if given else _part(table_path.with_suffix(""))
            if part is None:
                folder = PurePosixPath(*(p for p in files[0].path.parent.parts if p not in tags))
                part = _part(folder)
            labelled.append(LabelledFile(files[0], tags, part or 0))
    return Listing(labelled, labelling, tuple(column.name for column in columns))


def merged(labelled: Sequence[LabelledFile]) -> list[LabelledFile]:
    """Merge the rows that name the same image, so that it has the labels of them all."""
    by_path: dict[PurePosixPath, LabelledFile] = {}
    for entry in labelled:
        first = by_path.setdefault(entry.file.path, entry)
        tags = tuple(dict.fromkeys((*(first.tags or ()), *(entry.tags or ()))))
        by_path[entry.file.path] = first._replace(tags=tags)
    return sorted(by_path.values(), key=lambda entry: entry.file.path.parts)


def rows_of(files: Sequence[File], tables: Sequence[RawTable]) -> RawTable | None:
    """What the tables say of the images, with a row for each file. None if no table names them."""
    index = Index(files if tables else ())
    places = {file.path: place for place, file in enumerate(files)}
    cells: dict[str, list[str]] = defaultdict(lambda: [""] * len(files))
    for table in tables:
        names, table_path = index.column(table), PurePosixPath(table.name)
        matches = [index.find(written, table_path) for written in names.texts()] if names else []
        for column in table.columns[:50] if names else ():
            for named, text in zip(matches, column.texts(), strict=True):
                if len(named) == 1:
                    cells[column.name][places[named[0].path]] = text
    columns = tuple(Column.of(name, texts) for name, texts in cells.items())
    return RawTable(tables[0].name, columns, row_numbers(len(files))) if columns else None
