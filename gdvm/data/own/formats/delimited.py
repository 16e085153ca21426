"""Read CSV, TSV and other delimited text, with any separator, quote, encoding and line end."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any, TextIO

from gdvm.data import charset
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import text_rows
from gdvm.data.own.import_notes import ImportNotes
from gdvm.data.own.raw_table import RawTable
from gdvm.errors import InputError

# The earlier separator wins a tie: in 1,5;2,5 the commas are decimal marks.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES, _LONGEST_LINE = 100, 2_000_000
_INVISIBLE = str.maketrans("\xa0\u202f", "  ", "\ufeff\u200b")
_MARKUP = {
    ("<!", "<html", "<table"): "a web page",
    ("<?",): "XML",
    ('{"', "[{", "{\n", "[\n"): "JSON",
}
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")


def _lines(file: TextIO, name: str, notes: ImportNotes) -> Iterator[str]:
    """Yield the lines from the start. Code fences and Excel's "sep=" line become empty lines."""
    warned = False
    file.seek(0)
    for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
        if len(line) == _LONGEST_LINE:
            raise InputError(f"{name}, row {number} is too long for a table. Check the file.")
        if not line.isascii():
            line = unicodedata.normalize("NFC", line).translate(_INVISIBLE)
            if "\ufffd" in line and not warned:
                warned = True
                notes.warnings.append(f"{name} has damaged letters, first in row {number}.")
        is_markup = line.startswith("```") or (number == 1 and line.lower()[:4] == "sep=")
        yield "\n" if is_markup else line.replace("\0", "").replace("\x1a", "")


def _detect_quote(sample: list[str]) -> str:
    def count(mark: str) -> int:
        quoted = re.compile(rf"(?:^|[,;\t|]) *{mark}[^{mark}]*{mark} *(?=[,;\t|]|$)")
        return sum(len(quoted.findall(line[:2000])) for line in sample)

    return "'" if count("'") > count('"') else '"'


def _reader(lines: Iterable[str], separator: str, quote: str, **options: Any) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, **options)


def _detect_separator(sample: list[str], quote: str) -> str:
    def consistency(separator: str) -> float:
        """The share of rows that the separator cuts into the same number of cells, at least two."""
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for row in _reader(sample, separator, quote) if row)
        counts = [count for width, count in widths.items() if width > 1]
        return max(counts, default=0) / (widths.total() or 1)

    scores = {separator: consistency(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.3 and consistency(" ") > 0.8:
        return " "
    return best if scores[best] else ","


def _rows(reader: Any, name: str, *, whole_lines: bool) -> Iterator[text_rows.NumberedRow]:
    """Number the rows as a spreadsheet does, where a cell with line breaks is still in one row."""
    number, line = 1, 1
    try:
        for cells in reader:
            if whole_lines and reader.line_num > line:
                raise csv.Error
            yield number, cells
            number, line = number + 1, reader.line_num + 1
    except csv.Error:
        if not whole_lines:
            raise
        raise InputError(
            f"{name}, row {number}: a quote is not closed, or a cell is too long. Close the quote, "
            "and double any quote inside a value."
        ) from None


def _row_starts(raw: bytes, encoding: str, separator: str, quote: str) -> Iterator[str]:
    """Yield the lines that are not empty and do not continue a quoted cell."""
    file, blank = io.TextIOWrapper(io.BytesIO(raw), encoding, "replace"), f"{separator}{quote} \t\n"
    is_quoted = False
    while line := file.readline(_LONGEST_LINE):
        if not is_quoted and line.strip(blank):
            yield line
        is_quoted ^= line.count(quote) % 2 == 1


def read(raw: bytes, name: str, choices: Choices, notes: ImportNotes) -> RawTable:
    file = charset.opened(raw, name, choices.encoding, notes.warnings.append)
    sample = list(islice(filter(str.strip, _lines(file, name, ImportNotes())), _SAMPLE_LINES))
    start = "".join(sample)[:5000]
    if kind := next((k for mark, k in _MARKUP.items() if start.lstrip().startswith(mark)), None):
        raise InputError(f"{name} is {kind}, not a table of text. Save it again as CSV.")
    if len(_CONTROL.findall(start)) > len(start) / 100:
        raise InputError(f"{name} is binary data, not a table of text. Save it again as CSV.")
    quote = _detect_quote(sample)
    separator = _detect_separator(sample, quote)

    def attempt(*, strict: bool) -> RawTable:
        attempt_notes = ImportNotes()
        escape = "\\" if not strict and f"\\{quote}".encode() in raw else None
        reader = _reader(
            _lines(file, name, attempt_notes), separator, quote, strict=strict, escapechar=escape
        )
        rows = _rows(reader, name, whole_lines=not strict)
        starts = _row_starts(raw, file.encoding, separator, quote)
        table = text_rows.build(name, rows, choices, attempt_notes, starts)
        notes.add(attempt_notes)
        return table

    try:
        table = attempt(strict=True)
    except csv.Error:  # Sloppy quotes do no harm as long as they swallow no other row.
        table = attempt(strict=False)
    # Semicolons come from places with decimal commas, and tabs from anywhere.
    unsure = separator == ";" or (separator != "," and any("," in line for line in sample[1:]))
    return replace(table, decimal=None if unsure else ".")
