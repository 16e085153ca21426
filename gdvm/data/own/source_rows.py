"""Say which row or file of the user's each example came from, for outputs that must line up."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gdvm.data.own import spellings, vocabulary
from gdvm.data.own.formats import parquet
from gdvm.data.own.raw_table import Column, RawTable, unique_names

Cells = dict[str, list[str]]
"""Columns of text, by their headings."""

_MOST_CARRIED, _LONGEST_NAME = 4, 80
_KEY = re.compile("[^.,]*")


class Lineup(NamedTuple):
    """An entry for each row or image that was given, whether or not it could be read."""

    names: list[str]
    """A file's path, or a row's identifier if all have their own, or else its number."""
    carried: Cells
    """The rows' numbers and the columns that name them."""
    notes: list[str]
    is_read: list[bool]


def naming(table: RawTable, inputs: Collection[str], label: Collection[str]) -> list[Column]:
    """The columns by which a person would know a row: identifiers, and others that are unused."""

    def is_named(column: Column) -> bool:
        return vocabulary.is_identifier(column.name) or "name" in vocabulary.words(column.name)

    def is_key(column: Column) -> bool:
        """A first column of whole numbers or words that seldom repeat, even if it is an input."""
        if column is not table.columns[0]:
            return False
        texts = column.texts(100)
        distinct = set(map(spellings.meaning, texts)) - {"0", "1"}
        return all(map(_KEY.fullmatch, texts)) and len(distinct) > len(texts) / 2

    def is_short(column: Column) -> bool:
        texts = column.texts(100)
        return 0 < sum(map(len, texts)) <= _LONGEST_NAME * len(texts)

    others = [c for c in table.columns if c.name not in label and c.aside != parquet.HOLDS_IMAGES]
    found = [
        c for c in others if (c.name not in inputs or is_named(c) or is_key(c)) and is_short(c)
    ]
    chosen = sorted(found, key=lambda column: not is_named(column))[:_MOST_CARRIED]
    return [column for column in found if column in chosen]


def numbers(table: RawTable) -> list[int]:
    """From 1 for the row below the header. Empty and skipped rows count."""
    return [line - table.header_line for line in table.lines.tolist()]


def with_headings(first: Cells, columns: Mapping[str, list[str]]) -> Cells:
    """Both together. One of the user's headings that `first` has too becomes "row (2)"."""
    return dict(
        zip(unique_names([*first, *columns]), [*first.values(), *columns.values()], strict=True)
    )


def of_table(table: RawTable, columns: Sequence[Column], notes: Mapping[int, list[str]]) -> Lineup:
    """`columns` are carried along, and `notes` are by the index of a row in the table."""
    places = [number - 1 for number in numbers(table)]
    skipped = {row.line - table.header_line - 1: row for row in table.skipped}
    count = max([*places, *skipped]) + 1

    def spread(texts: Sequence[str], gap: str) -> list[str]:
        cells = [gap] * count
        for place, text in zip(places, texts, strict=True):
            cells[place] = text
        return cells

    remarks = spread(["; ".join(notes.get(at, ())) for at in range(len(table))], "skipped: empty")
    carried = {column.name: spread(column.texts(), "") for column in columns}
    for place, row in skipped.items():
        remarks[place] = f"skipped: {row.reason}"
        for name, cells in carried.items():
            cells[place] = row.cells.get(name, "")
    names = row_numbers = list(map(str, range(1, count + 1)))
    for column in reversed(columns):
        if vocabulary.is_identifier(column.name) and len({*column.texts()} - {""}) == len(table):
            names = carried[column.name]
    is_read = list(map(bool, spread(["read"] * len(table), "")))
    return Lineup(names, with_headings({"row": row_numbers}, carried), remarks, is_read)
