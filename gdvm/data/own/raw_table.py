"""A table as a format's reader returns it, before any column is taken as a label or an input."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own.choices import Ambiguous
from gdvm.data.own.import_notes import listed

CELL_SEPARATOR = "\0"


def cell_text(value: object) -> str:
    """Write a typed value as it would appear in a CSV file."""
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value).removesuffix(".0")
    if isinstance(value, list):
        return ";".join(map(cell_text, value))
    return "" if value is None else str(value).replace(CELL_SEPARATOR, "").strip()


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    content: str | NDArray[Any]
    """Numbers, or the texts joined by `CELL_SEPARATOR`, which take a tenth of a list's memory."""
    nominal: bool = False
    """The file declares that these are categories, though they may look like numbers."""
    unused_reason: str = ""
    """The reason why the file's format marks this column as no input, or ""."""
    aliases: tuple[str, ...] = ()
    """The column's other names, from further header rows."""
    in_vector: bool = False
    """Whether it is one component of a column of vectors, and so cannot be the label."""

    @classmethod
    def of(cls, name: str, values: Iterable[object], *, nominal: bool = False) -> "Column":
        return cls(name, CELL_SEPARATOR.join(map(cell_text, values)), nominal)

    def texts(self, first: int | None = None) -> list[str]:
        if isinstance(self.content, str):
            return self.content.split(CELL_SEPARATOR, -1 if first is None else first)[:first]
        return list(map(cell_text, self.content[:first]))

    def take(self, rows: NDArray[np.intp]) -> "Column":
        if not isinstance(self.content, str):
            return replace(self, content=self.content[rows])
        return replace(
            self, content=CELL_SEPARATOR.join(map(self.texts().__getitem__, rows.tolist()))
        )


class SkippedRow(NamedTuple):
    line: int
    reason: str
    cells: dict[str, str]
    """The row's cells by column name, matched from the left."""


@dataclass(frozen=True, eq=False)
class RawTable:
    name: str
    columns: tuple[Column, ...]
    lines: NDArray[np.int64]
    """The number of each row in the user's file."""
    header: bool | None = None
    """Whether the names come from a row of the file. None where a format has no such rows."""
    decimal: str | None = "."
    """The decimal mark to assume unless the numbers show another. None if it is unknown."""
    label: tuple[str, ...] = ()
    """The label columns, where the format says which they are."""
    sheets: tuple[str, ...] = ()
    """The names of all sheets in the workbook."""
    header_line: int = 0
    """The number of the header's row, or 0."""
    skipped: tuple[SkippedRow, ...] = ()
    """The rows below the header that hold something and are not in the table."""
    fault: str = ""
    """An error message if the table is too ragged to train on, else ""."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    def row(self, index: int) -> str:
        return f"{self.name}, row {self.lines[index]}"

    def take(self, rows: NDArray[np.intp]) -> "RawTable":
        columns = tuple(column.take(rows) for column in self.columns)
        return replace(self, columns=columns, lines=self.lines[rows])

    def find(self, wanted: str, choice: str = "label") -> Column:
        """Find a column by its name, in upper or lower case, or by its number from 1."""
        exact = [column for column in self.columns if column.name == wanted]
        loose = [c for c in self.columns if c.name.casefold() == wanted.strip().casefold()]
        loose = loose or [column for column in self.columns if wanted in column.aliases]
        if exact or len(loose) == 1:
            return (exact or loose)[0]
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        message = f"{self.name} has no column {wanted!r}. Choose from {listed(self.names, 20)}."
        raise Ambiguous(message, choice, self.names)


def unique_names(written: Sequence[str]) -> list[str]:
    """Make column names unique: an empty one becomes "column 3", and a repeated one "age (2)"."""
    names: dict[str, int] = {}
    given = {" ".join(text.split()) for text in written}
    for number, text in enumerate(written, 1):
        made_up = f"unnamed {number}" if f"column {number}" in given else f"column {number}"
        name = first = " ".join(text.split()) or made_up
        while name in names:
            names[first] += 1
            name = f"{first} ({names[first]})"
        names[name] = 1
    return list(names)


def row_numbers(count: int) -> NDArray[np.int64]:
    return np.arange(1, count + 1, dtype=np.int64)


def concatenate(tables: Sequence[RawTable]) -> RawTable:
    """Concatenate the rows of tables that have the same column names, in any order."""
    if len(tables) == 1:
        return tables[0]
    by_name = [{column.name: column for column in table.columns} for table in tables]
    columns = []
    for column in tables[0].columns:
        pieces = [named[column.name] for named in by_name]
        if any(isinstance(piece.content, str) for piece in pieces):
            joined = CELL_SEPARATOR.join(CELL_SEPARATOR.join(piece.texts()) for piece in pieces)
            columns.append(replace(column, content=joined))
        else:
            columns.append(replace(column, content=np.concatenate([p.content for p in pieces])))
    lines = np.concatenate([table.lines for table in tables])
    name = " and ".join(table.name for table in tables)
    skipped = tuple(row for table in tables for row in table.skipped)
    return replace(tables[0], name=name, columns=tuple(columns), lines=lines, skipped=skipped)
