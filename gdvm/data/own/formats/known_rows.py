"""Find where the data of a table begins, when a model already knows its columns.

A few new rows are too little to guess from, and a row must be read alike in any batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import header, numbers
from gdvm.data.own.formats.header import Row, Start


@dataclass(frozen=True, kw_only=True)
class ModelChoices(Choices):
    """The user's choices, with what the model remembers of its training table, in lower case."""

    names: frozenset[str]
    """The names of its input columns."""
    words: frozenset[str]
    """The model's categories and classes, apart from those that are numbers."""


def _has_known_value(row: Row, choices: ModelChoices) -> bool:
    return any(cell.casefold() in choices.words or numbers.parse_cell(cell) for cell in row)


def find_start(rows: Sequence[Row], width: int, choices: ModelChoices) -> Start:
    """The header is the row that names the model's columns. A row with its values is data."""
    for index, row in enumerate(rows if choices.header is not False else ()):
        if choices.names <= {" ".join(cell.split()).casefold() for cell in row}:
            below = rows[index + 1] if len(rows) > index + 2 else ()
            has_units = header.looks_like_units(below) and not _has_known_value(below, choices)
            return Start(index, index + 1 + has_units)
    guess = header.find(rows, width, choices.header)
    if guess.header is not None:
        row = rows[guess.header]
        cells = {cell.casefold() for cell in row}
        if choices.header or cells & choices.names or not _has_known_value(row, choices):
            return guess
        if not cells & choices.words and header.is_header_of_numbers(row, rows[guess.data :]):
            return guess
    with_values = (
        index
        for index, row in enumerate(rows[: guess.data])
        if len(row) == width and _has_known_value(row, choices)
    )
    return Start(None, next(with_values, guess.data))
