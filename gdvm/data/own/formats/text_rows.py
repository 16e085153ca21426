"""Build a table from rows of text cells, skipping titles, totals and empty rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from gdvm.data.own import limits
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import header, header_rows, known_rows
from gdvm.data.own.formats.header_rows import Heading
from gdvm.data.own.import_notes import ImportNotes, counted
from gdvm.data.own.raw_table import CELL_SEPARATOR, Column, RawTable, SkippedRow, unique_names
from gdvm.errors import InputError

NumberedRow = tuple[int, list[str]]
"""A row's number in the file, and its cells."""
_Skipped = list[tuple[NumberedRow, str]]
"""Skipped rows, each with the reason."""

_HEAD_ROWS, _BLOCK_CELLS = 100, 200_000
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average)\b:?", re.I)


def _non_empty(lines: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
    for number, cells in lines:
        if any(stripped := list(map(str.strip, cells))):
            yield number, stripped


def _width(rows: list[list[str]]) -> int:
    """The usual length of a row. Notes above and below a table are often one cell long."""
    lengths = Counter(len(row) for row in rows)
    return max(lengths, key=lambda length: (length > 1, lengths[length], length))


def _without_totals(
    lines: Iterator[NumberedRow], categories: Iterable[str], skipped: _Skipped
) -> Iterator[NumberedRow]:
    """Skip rows that begin with a word like "Total", unless ordinary rows follow them.

    `categories` are words in lower case that are known to be values.
    """
    pending: list[NumberedRow] = []
    ordinary = set(categories)
    for line in lines:
        word = next(filter(None, line[1]))
        if word[0].isalpha() and _SUMMARY.fullmatch(word) and word.casefold() not in ordinary:
            pending.append(line)
            continue
        if pending and sum(map(bool, line[1])) > 1:
            ordinary.update(next(filter(None, cells)).casefold() for _, cells in pending)
            yield from pending
            pending = []
        yield line
    if len({next(filter(None, cells)) for _, cells in pending}) < len(pending):
        yield from pending  # A class called "Average", sorted last.
        return
    skipped += [(line, "totals below the table") for line in pending]


def _rows_that_fit(
    lines: Iterator[NumberedRow], names: list[str], width: int, name: str, skipped: _Skipped
) -> Iterator[NumberedRow]:
    for count, (number, cells) in enumerate(lines, 1):
        if len(cells) < width or any(cells[width:]):
            reason = f"has {counted(len(cells), 'value')} where the others have {width}"
            skipped.append(((number, cells), reason))
        elif cells == names:
            skipped.append(((number, cells), "repeats the header"))
        elif width > 2 and " " in cells[0] and not any(cells[1:]):
            skipped.append(((number, cells), "a note"))
        else:
            yield number, cells[:width]
        limits.check_table(count, width, name)


def is_misfit(row: SkippedRow) -> bool:
    """Whether a skipped row was meant as an example, unlike totals and notes."""
    return row.reason.startswith("has ") and len(row.cells) > 1


def _ragged_error(name: str, skipped: Sequence[SkippedRow], row_count: int) -> str:
    misfits = list(filter(is_misfit, skipped))
    if len(misfits) <= max(1, row_count / 10):
        return ""
    return (
        f"{name}: {len(misfits):,} rows do not fit the table; row {misfits[0].line} "
        f"{misfits[0].reason}. Give every row the same number of values, and put quotes around "
        "any that contains the separator."
    )


def _headings(head: list[NumberedRow], start: header.Start, width: int, name: str) -> list[Heading]:
    written = [] if start.header is None else head[start.header][1]
    if len(written) == width - 1 and any(row[-1] for _, row in head[start.data :]):
        written = ["", *written]  # R writes no name for the column of row names.
    if any(written[width:]):
        raise InputError(
            f"{name}: the header in row {head[start.header or 0][0]} has {len(written)} names, but "
            f"the rows have {width} values. Give every column one name."
        )
    written = [*written, *[""] * width][:width]
    written[0] = written[0].removeprefix("# ")  # numpy's savetxt makes the header a comment.
    return list(map(Heading, written))


def build(
    name: str,
    lines: Iterable[NumberedRow],
    choices: Choices,
    notes: ImportNotes,
    unsplit: Iterable[str] = (),
) -> RawTable:
    """Build the table. `unsplit` has the same rows as plain text, which is far quicker to count."""
    rest = _non_empty(lines)
    head: list[NumberedRow] = []
    for line in islice(rest, _HEAD_ROWS):
        limits.check("columns", len(line[1]), name)
        head.append(line)
    if not head:
        raise InputError(f"{name} is empty. Export it again.")
    rows = [cells for _, cells in head]
    width = _width(rows)
    # The margin is for titles, headers and totals. `_rows_that_fit` has the exact count.
    beyond_margin = islice(unsplit, _HEAD_ROWS, _HEAD_ROWS + limits.most_rows(width) + 1)
    limits.check_table(sum(1 for _ in beyond_margin), width, name)
    above = "a title, a note or units above the data"
    model = choices if isinstance(choices, known_rows.ModelChoices) else None
    if choices.header is not False and (multi_row := header_rows.find(rows, width)):
        start, headings = (
            header.Start(multi_row.titles, multi_row.titles + multi_row.depth),
            multi_row.headings,
        )
        above = "a title or a further header row" if multi_row.titles else "a further header row"
    else:
        if model:
            start = known_rows.find_start(rows, width, model)
        else:
            start = header.find(rows, width, choices.header)
        headings = _headings(head, start, width, name)
    skipped = [(head[index], above) for index in range(start.data) if index != start.header]
    body = _without_totals(chain(head[start.data :], rest), model.words if model else (), skipped)
    fitting = _rows_that_fit(body, [heading.name for heading in headings], width, name, skipped)
    numbers: list[int] = []
    pieces: list[list[str]] = [[] for _ in range(width)]
    while block := list(islice(fitting, max(20, _BLOCK_CELLS // width))):
        numbers += [number for number, _ in block]
        for piece, cells in zip(pieces, zip(*(row for _, row in block), strict=True), strict=True):
            piece.append(CELL_SEPARATOR.join(cells))
    if not numbers:
        raise InputError(f"{name} has a header and no rows below it. Export it again.")
    names, columns = unique_names([heading.name for heading in headings]), []
    for title, heading, piece in zip(names, headings, pieces, strict=True):
        content = CELL_SEPARATOR.join(piece)
        piece.clear()
        # An empty, nameless column is dropped, unless a model may know it by its position.
        if heading.name or len(content) >= len(numbers) or (model and start.header is None):
            aliases = tuple(" ".join(alias.split()) for alias in heading.aliases if alias)
            columns.append(Column(title, content, heading.nominal, heading.unused_reason, aliases))
    header_line = 0 if start.header is None else head[start.header][0]
    missed = [
        SkippedRow(n, why, dict(zip(names, cells, strict=False))) for (n, cells), why in skipped
    ]
    for row in missed:
        notes.skip(f"{name}, row {row.line}", row.reason)
    return RawTable(
        name,
        tuple(columns),
        np.array(numbers),
        header=start.header is not None,
        label=tuple(title for title, h in zip(names, headings, strict=True) if h.is_label),
        header_line=header_line,
        skipped=tuple(row for row in missed if row.line > header_line),
        fault=_ragged_error(name, missed, len(numbers)),
    )
