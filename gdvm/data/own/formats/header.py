"""Find the row where a table's data begins, and the row that names its columns, if any."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from gdvm.data.own import vocabulary
from gdvm.data.own.formats import numbers

Row = Sequence[str]

_SAMPLED_COLUMNS = 60
_FILE_NAME = re.compile(r".\.(jpe?g|png|gif|bmp|tiff?|webp)$", re.I)
_UNIT = re.compile(r"[(\[].*[)\]]|in .*|\S{0,3}|\S+/\S+|years|days")


class Start(NamedTuple):
    header: int | None
    data: int


def _is_number(text: str) -> bool:
    return numbers.parse_cell(text) is not None


def is_word(text: str) -> bool:
    return text.lower() not in numbers.NO_NUMBER and not _is_number(text)


def _numeric_columns(body: Sequence[Row], width: int) -> list[int]:
    """Of a wide table, only those near its two ends."""
    half = _SAMPLED_COLUMNS // 2
    found = []
    for at in sorted({*range(width)[:half], *range(width)[-half:]}):
        cells = [row[at] for row in body if at < len(row)]
        if sum(map(_is_number, cells)) > 1.5 * sum(map(is_word, cells)):
            found.append(at)
    return found


def recurs(row: Row, below: Sequence[Row]) -> list[bool]:
    """For each column of repeated words, whether the row's cell is one of them."""
    found = []
    for at, cell in enumerate(row[:_SAMPLED_COLUMNS]):
        cells = [other[at] for other in below if at < len(other) and other[at]]
        if cell and (len(set(cells)) < len(cells) or cell in cells) and is_word(cells[0]):
            found.append(cell in cells)
    return found


def _names_in_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Like 0, 1, 2 from a data frame without names, or rising wavelengths and then a name."""
    for at, cell in enumerate(row):
        if vocabulary.label_rank(cell) == 0 and all(cell not in r[at : at + 1] for r in below):
            return True

    def steps(cells: Row) -> set[float]:
        values = [found.point for found in map(numbers.parse_cell, cells) if found]
        known = [value for value in values if value is not None]
        return {b - a for a, b in pairwise(known)} if len(known) > 2 else {0}

    if min(steps(row)) <= 0 or (below and all(min(steps(other)) > 0 for other in below[:5])):
        return False
    if (found := recurs(row, below)) and not any(found):
        return True
    first = next(filter(_is_number, row))
    is_start = first == "0" or len(row) > 5 or bool(re.fullmatch(r"(19|20)\d\d", first))
    return is_start and steps(row) == {1}


def _names_in_words(row: Row, below: Sequence[Row]) -> bool:
    if any(map(_FILE_NAME.search, row)):
        return False
    found = recurs(row, [other for other in below if other != row])
    return sum(found) <= len(found) / 3


def _is_units(row: Row, below: Sequence[Row], numeric: list[int]) -> bool:
    cells = [row[at] for at in numeric if at < len(row)]
    return (
        any(cells)
        and not any([*map(_is_number, row), *recurs(row, below)])
        and (any(map(is_word, cells)) or not any(map(is_word, row)))
    )


class _Head:
    """The first rows that are not empty."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self.rows, self.width = rows, width
        self.filled = [sum(map(bool, row)) for row in rows]
        self.usual = sorted(self.filled)[len(rows) // 2]
        self.numeric = _numeric_columns(rows[len(rows) // 2 :][:30], width)

    def is_full(self, at: int) -> bool:
        return len(self.rows[at]) >= self.width - 1 and self.filled[at] > self.usual / 2

    def tally(self, at: int) -> tuple[int, int]:
        """Numbers and words, in the columns of numbers."""
        cells = [self.rows[at][column] for column in self.numeric if column < len(self.rows[at])]
        return sum(map(_is_number, cells)), sum(map(is_word, cells))

    def is_data(self, at: int) -> bool:
        count, words = self.tally(at)
        if len(self.rows[at]) < self.width or count <= words:
            return False
        return self.is_full(at) or any(recurs(self.rows[at], self.rows[at + 1 :]))

    def could_name(self, at: int) -> bool:
        """A row with both words and numbers for numbers may be data, as its other cells show."""
        count, words = self.tally(at)
        if not (words and self.is_full(at)):
            return False
        return not count or _names_in_words(self.rows[at], self.rows[at + 1 :])

    def above_numbers(self, wanted: bool | None) -> tuple[int, bool]:
        """The table's first row, and whether it is a header."""
        rows = self.rows
        data = next(filter(self.is_data, range(len(rows))), 0)
        above = list(filter(self.could_name, range(data)))
        if above[-2:-1] == [data - 2] and all(map(_UNIT.fullmatch, rows[above[-1]])):
            above = above[:-1] if self.filled[above[-2]] >= self.filled[above[-1]] else above
        if above:  # Titles, and names of groups of columns, have gaps or repeat.
            return max(reversed(above), key=lambda at: len(set(filter(_is_name, rows[at])))), True
        first = next(filter(self.is_full, range(data + 1)), data)
        return first, bool(wanted) or _names_in_numbers(rows[first], rows[first + 1 :])

    def above_words(self, wanted: bool | None) -> tuple[int, bool]:
        def is_whole(at: int) -> bool:  # A column of row names may have no name itself.
            row = self.rows[at]
            return self.filled[at] >= self.usual or (len(row) > 1 and not row[0] and all(row[1:]))

        first = next(filter(is_whole, range(len(self.rows))), 0)
        return first, bool(wanted) or _names_in_words(self.rows[first], self.rows[first + 1 :])


def _is_name(text: str) -> bool:
    return bool(text) and not _is_number(text)


def find(rows: Sequence[Row], width: int, wanted: bool | None) -> Start:
    head = _Head(rows, width)
    first, is_header = head.above_numbers(wanted) if head.numeric else head.above_words(wanted)
    if not is_header or wanted is False:
        return Start(None, first)
    data, last = first + 1, min(first + 3, len(rows) - 1)
    while data < last and _is_units(rows[data], rows[data + 1 :], head.numeric):
        data += 1
    return Start(first, data)
