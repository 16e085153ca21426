"""Record which of the user's rows or files each example came from, so that outputs line up."""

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
    """Each file's path, or each row's identifier if all are distinct, or else its number."""
    carried: Cells
    """The columns that are copied to the output: row numbers, and columns that name the rows."""
    notes: list[str]
    is_read: list[bool]


def identifying_columns(
    table: RawTable, inputs: Collection[str], label: Collection[str]
) -> list[Column]:
    """The columns by which a person would recognise a row: identifiers, and unused columns."""

    def is_named(column: Column) -> bool:
        return vocabulary.is_identifier(column.name) or "name" in vocabulary.words(column.name)

    def is_key(column: Column) -> bool:
        """Whether it is the first column and holds whole numbers or words that seldom repeat."""
        if column is not table.columns[0]:
            return False
        texts = column.texts(100)
        distinct = set(map(spellings.canonical_form, texts)) - {"0", "1"}
        return all(map(_KEY.fullmatch, texts)) and len(distinct) > len(texts) / 2

    def is_short(column: Column) -> bool:
        texts = column.texts(100)
        return 0 < sum(map(len, texts)) <= _LONGEST_NAME * len(texts)

    others = [
        c for c in table.columns if c.name not in label and c.unused_reason != parquet.HOLDS_IMAGES
    ]
    candidates = [
        c for c in others if (c.name not in inputs or is_named(c) or is_key(c)) and is_short(c)
    ]
    chosen = sorted(candidates, key=lambda column: not is_named(column))[:_MOST_CARRIED]
    return [column for column in candidates if column in chosen]


def numbers(table: RawTable) -> list[int]:
    """The rows' numbers, from 1 for the row below the header. Empty and skipped rows count."""
    return [line - table.header_line for line in table.lines.tolist()]


def with_headings(first: Cells, columns: Mapping[str, list[str]]) -> Cells:
    """Merge two sets of columns. A heading that `first` has already becomes, say, "row (2)"."""
    return dict(
        zip(unique_names([*first, *columns]), [*first.values(), *columns.values()], strict=True)
    )


def of_table(table: RawTable, columns: Sequence[Column], notes: Mapping[int, list[str]]) -> Lineup:
    """List every row of the file, including skipped ones.

    `columns` are copied to the output. The keys of `notes` are row indices in `table`.
    """
    positions = [number - 1 for number in numbers(table)]
    skipped = {row.line - table.header_line - 1: row for row in table.skipped}
    count = max([*positions, *skipped]) + 1

    def spread(texts: Sequence[str], gap: str) -> list[str]:
        cells = [gap] * count
        for position, text in zip(positions, texts, strict=True):
            cells[position] = text
        return cells

    remarks = spread(
        ["; ".join(notes.get(index, ())) for index in range(len(table))], "skipped: empty"
    )
    carried = {column.name: spread(column.texts(), "") for column in columns}
    for position, row in skipped.items():
        remarks[position] = f"skipped: {row.reason}"
        for name, cells in carried.items():
            cells[position] = row.cells.get(name, "")
    names = row_numbers = list(map(str, range(1, count + 1)))
    for column in reversed(columns):
        if vocabulary.is_identifier(column.name) and len({*column.texts()} - {""}) == len(table):
            names = carried[column.name]
    is_read = list(map(bool, spread(["read"] * len(table), "")))
    return Lineup(names, with_headings({"row": row_numbers}, carried), remarks, is_read)
