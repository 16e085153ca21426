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
    """The columns that mostly hold numbers. In a wide table, only both ends are examined."""
    half = _SAMPLED_COLUMNS // 2
    numeric = []
    for index in sorted({*range(width)[:half], *range(width)[-half:]}):
        cells = [row[index] for row in body if index < len(row)]
        if sum(map(_is_number, cells)) > 1.5 * sum(map(is_word, cells)):
            numeric.append(index)
    return numeric


def recurs(row: Row, below: Sequence[Row]) -> list[bool]:
    """For each column of repeated words, say whether the row's cell also occurs below it."""
    occurs = []
    for index, cell in enumerate(row[:_SAMPLED_COLUMNS]):
        cells = [other[index] for other in below if index < len(other) and other[index]]
        if cell and (len(set(cells)) < len(cells) or cell in cells) and is_word(cells[0]):
            occurs.append(cell in cells)
    return occurs


def is_header_of_numbers(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row of numbers is a header, such as pandas' 0, 1, 2, or rising wavelengths."""
    for index, cell in enumerate(row):
        if vocabulary.label_rank(cell) == 0 and all(
            cell not in r[index : index + 1] for r in below
        ):
            return True

    def steps(cells: Row) -> set[float]:
        values = [number.point for number in map(numbers.parse_cell, cells) if number]
        known = [value for value in values if value is not None]
        return {b - a for a, b in pairwise(known)} if len(known) > 2 else {0}

    if min(steps(row)) <= 0 or (below and all(min(steps(other)) > 0 for other in below[:5])):
        return False
    if (occurs := recurs(row, below)) and not any(occurs):
        return True
    first = next(filter(_is_number, row))
    is_start = first == "0" or len(row) > 5 or bool(re.fullmatch(r"(19|20)\d\d", first))
    return is_start and steps(row) == {1}


def _is_header_of_words(row: Row, below: Sequence[Row]) -> bool:
    if any(map(_FILE_NAME.search, row)):
        return False
    occurs = recurs(row, [other for other in below if other != row])
    return sum(occurs) <= len(occurs) / 3


def _is_units(row: Row, below: Sequence[Row], numeric: list[int]) -> bool:
    cells = [row[index] for index in numeric if index < len(row)]
    return (
        any(cells)
        and not any([*map(_is_number, row), *recurs(row, below)])
        and (any(map(is_word, cells)) or not any(map(is_word, row)))
    )


def looks_like_units(row: Row) -> bool:
    """Whether it has several units, or a sign such as $. One short word may be a stray value."""
    words = set(filter(is_word, row))
    is_evident = len(words) > 1 or any(not word[0].isalnum() for word in words)
    return is_evident and all(map(_UNIT.fullmatch, row))


class _FirstRows:
    """The first rows of a table that are not empty, among which the header is sought."""

    def __init__(self, rows: Sequence[Row], width: int) -> None:
        self.rows, self.width = rows, width
        self.filled = [sum(map(bool, row)) for row in rows]
        self.usual = sorted(self.filled)[len(rows) // 2]
        self.numeric = _numeric_columns(rows[len(rows) // 2 :][:30], width)

    def is_full(self, index: int) -> bool:
        return len(self.rows[index]) >= self.width - 1 and self.filled[index] > self.usual / 2

    def tally(self, index: int) -> tuple[int, int]:
        """Count the row's numbers and words in the numeric columns."""
        cells = [
            self.rows[index][column] for column in self.numeric if column < len(self.rows[index])
        ]
        return sum(map(_is_number, cells)), sum(map(is_word, cells))

    def is_data(self, index: int) -> bool:
        count, words = self.tally(index)
        if len(self.rows[index]) < self.width or count <= words:
            return False
        return self.is_full(index) or any(recurs(self.rows[index], self.rows[index + 1 :]))

    def could_name(self, index: int) -> bool:
        """Whether the row could be the header. In a mixed row, the word columns decide."""
        count, words = self.tally(index)
        if not (words and self.is_full(index)):
            return False
        return not count or _is_header_of_words(self.rows[index], self.rows[index + 1 :])

    def above_numbers(self, wanted: bool | None) -> tuple[int, bool]:
        """Find the first row of a table with numeric columns, and say whether it is a header."""
        rows = self.rows
        data = next(filter(self.is_data, range(len(rows))), 0)
        above = list(filter(self.could_name, range(data)))
        if above[-2:-1] == [data - 2] and all(map(_UNIT.fullmatch, rows[above[-1]])):
            above = above[:-1] if self.filled[above[-2]] >= self.filled[above[-1]] else above
        if above:  # Titles, and names of groups of columns, have gaps or repeat.
            return max(
                reversed(above), key=lambda index: len(set(filter(_is_name, rows[index])))
            ), True
        first = next(filter(self.is_full, range(data + 1)), data)
        return first, bool(wanted) or is_header_of_numbers(rows[first], rows[first + 1 :])

    def above_words(self, wanted: bool | None) -> tuple[int, bool]:
        """Find the first row of a table of words, and say whether it is a header."""

        def is_whole(index: int) -> bool:  # A column of row names may have no name itself.
            row = self.rows[index]
            return self.filled[index] >= self.usual or (
                len(row) > 1 and not row[0] and all(row[1:])
            )

        first = next(filter(is_whole, range(len(self.rows))), 0)
        return first, bool(wanted) or _is_header_of_words(self.rows[first], self.rows[first + 1 :])


def _is_name(text: str) -> bool:
    return bool(text) and not _is_number(text)


def find(rows: Sequence[Row], width: int, wanted: bool | None) -> Start:
    """Find the header and the first row of data. `wanted` is the user's `Choices.header`."""
    head = _FirstRows(rows, width)
    first, is_header = head.above_numbers(wanted) if head.numeric else head.above_words(wanted)
    if not is_header or wanted is False:
        return Start(None, first)
    data, last = first + 1, min(first + 3, len(rows) - 1)
    while data < last and _is_units(rows[data], rows[data + 1 :], head.numeric):
        data += 1
    return Start(first, data)
