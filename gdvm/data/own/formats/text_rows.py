"""Build a table from rows of text cells, skipping titles, totals and empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from gdvm.data.own import limits
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import header
from gdvm.data.own.import_notes import ImportNotes, counted
from gdvm.data.own.raw_table import JOINT, Column, RawTable, unique_names
from gdvm.errors import InputError

NumberedRow = tuple[int, list[str]]
"""A row's number in the file, and its cells."""

_HEAD_ROWS, _BLOCK_CELLS = 100, 200_000
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average)\b:?", re.I)


def _filled(lines: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    for number, cells in lines:
        if any(stripped := list(map(str.strip, cells))):
            yield number, stripped


def _width(rows: list[list[str]]) -> int:
    """The usual length of a row. Notes above and below a table are often one cell long."""
    lengths = Counter(len(row) for row in rows)
    return max(lengths, key=lambda length: (length > 1, lengths[length], length))


def _without_totals(
    lines: Iterator[NumberedRow], name: str, notes: ImportNotes
) -> Iterator[NumberedRow]:
    """A row that begins with "Total" sums up the table, unless other rows like it come first."""
    held: list[NumberedRow] = []
    ordinary: set[str] = set()
    for line in lines:
        word = next(filter(None, line[1]))
        if word[0].isalpha() and _SUMMARY.fullmatch(word) and word not in ordinary:
            held.append(line)
            continue
        if held and sum(map(bool, line[1])) > 1:
            ordinary.update(next(filter(None, cells)) for _, cells in held)
            yield from held
            held = []
        yield line
    if len({next(filter(None, cells)) for _, cells in held}) < len(held):
        yield from held  # A class called "Average", sorted last.
        return
    for number, _ in held:
        notes.skip(f"{name}, row {number}", "totals below the table")


def _fitting(
    lines: Iterator[NumberedRow], names: list[str], width: int, name: str, notes: ImportNotes
) -> Iterator[NumberedRow]:
    misfits, kept = [], 0
    for number, cells in lines:
        if len(cells) < width or any(cells[width:]):
            reason = f"has {counted(len(cells), 'value')} where the others have {width}"
            notes.skip(f"{name}, row {number}", reason)
            misfits += [f"row {number} {reason}"] * (len(cells) > 1)
        elif cells == names:
            notes.skip(f"{name}, row {number}", "repeats the header")
        elif width > 2 and " " in cells[0] and not any(cells[1:]):
            notes.skip(f"{name}, row {number}", "a note")
        else:
            kept += 1
            yield number, cells[:width]
        limits.check_table(kept + len(misfits), width, name)
    if len(misfits) > max(1, kept / 10):
        raise InputError(
            f"{name}: {len(misfits):,} rows do not fit the table; {misfits[0]}. Give every row "
            "the same number of values, and put quotes around any that contains the separator."
        )


def build(
    name: str, lines: Iterable[NumberedRow], choices: Choices, notes: ImportNotes
) -> RawTable:
    rest = _filled(lines)
    head: list[NumberedRow] = []
    for line in islice(rest, _HEAD_ROWS):
        limits.check("columns", len(line[1]), name)
        head.append(line)
    if not head:
        raise InputError(f"{name} is empty. Export it again.")
    rows = [cells for _, cells in head]
    width = _width(rows)
    start = header.find(rows, width, choices.header)
    for at in range(start.data):
        if at != start.header:
            notes.skip(f"{name}, row {head[at][0]}", "a title, a note or units above the data")
    written = [] if start.header is None else rows[start.header]
    if len(written) == width - 1 and any(row[-1] for row in rows[start.data :]):
        written = ["", *written]  # R writes no name for the column of row names.
    if any(written[width:]):
        raise InputError(
            f"{name}: the header in row {head[start.header or 0][0]} has {len(written)} names, but "
            f"the rows have {width} values. Give every column one name."
        )
    body = _without_totals(chain(head[start.data :], rest), name, notes)
    fitting = _fitting(body, written, width, name, notes)
    numbers: list[int] = []
    pieces: list[list[str]] = [[] for _ in range(width)]
    while block := list(islice(fitting, max(20, _BLOCK_CELLS // width))):
        numbers += [number for number, _ in block]
        for piece, cells in zip(pieces, zip(*(row for _, row in block), strict=True), strict=True):
            piece.append(JOINT.join(cells))
    if not numbers:
        raise InputError(f"{name} has a header and no rows below it. Export it again.")
    written = [*written, *[""] * width][:width]
    written[0] = written[0].removeprefix("# ")  # numpy's savetxt makes the header a comment.
    columns = []
    for label, text, piece in zip(unique_names(written), written, pieces, strict=True):
        content = JOINT.join(piece)
        piece.clear()
        if text or len(content) >= len(numbers):  # Or it is only a margin.
            columns.append(Column(label, content))
    return RawTable(name, tuple(columns), np.array(numbers), header=start.header is not None)
