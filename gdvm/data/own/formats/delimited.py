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
from typing import Any

from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import charset, text_rows
from gdvm.data.own.import_notes import ImportNotes
from gdvm.data.own.raw_table import RawTable
from gdvm.errors import InputError

# Where two fit alike, the earlier wins: in 1,5;2,5 the commas are decimal marks.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES, _LONGEST_LINE = 100, 2_000_000
_INVISIBLE = str.maketrans("\xa0\u202f", "  ", "\ufeff\u200b")
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")


def _encoding(raw: bytes, name: str, choices: Choices, notes: ImportNotes) -> str:
    if choices.encoding:
        try:
            raw.decode(choices.encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"{name} is not in the encoding {choices.encoding!r}. Name another, like cp1250."
            ) from None
        return choices.encoding
    if not (encoding := charset.unicode_encoding(raw)):
        encoding = charset.legacy_encoding(raw)
        notes.info.append(
            f"{name} is not Unicode and was read as {encoding}. If letters look wrong, save it "
            "as UTF-8."
        )
    return encoding


def _lines(raw: bytes, encoding: str, name: str, notes: ImportNotes) -> Iterator[str]:
    """With empty lines in the place of those that are about the file."""
    warned = False
    with io.TextIOWrapper(io.BytesIO(raw), encoding, "replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            if len(line) == _LONGEST_LINE:
                raise InputError(f"{name}, row {number} is too long for a table. Check the file.")
            if not line.isascii():
                line = unicodedata.normalize("NFC", line).translate(_INVISIBLE)
                if "\ufffd" in line and not warned:
                    warned = True
                    notes.warnings.append(f"{name} has damaged letters, first in row {number}.")
            is_about = line.startswith("```") or (number == 1 and line.lower()[:4] == "sep=")
            yield "\n" if is_about else line.replace("\0", "").replace("\x1a", "")


def _quote(sample: list[str]) -> str:
    def count(mark: str) -> int:
        quoted = re.compile(rf"(?:^|[,;\t|]) *{mark}[^{mark}]*{mark} *(?=[,;\t|]|$)")
        return sum(len(quoted.findall(line[:2000])) for line in sample)

    return "'" if count("'") > count('"') else '"'


def _reader(lines: Iterable[str], separator: str, quote: str, **options: Any) -> Any:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, **options)


def _separator(sample: list[str], quote: str) -> str:
    def fit(separator: str) -> float:
        """The share of rows that it cuts into the same number of cells, at least two."""
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for row in _reader(sample, separator, quote) if row)
        return max((n for width, n in widths.items() if width > 1), default=0) / (
            widths.total() or 1
        )

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return " " if fits[best] < 0.3 and fit(" ") > 0.8 else best if fits[best] else ","


def _rows(reader: Any, name: str, *, whole_lines: bool) -> Iterator[text_rows.NumberedRow]:
    number = 1
    try:
        for cells in reader:
            if whole_lines and reader.line_num > number:
                raise csv.Error
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        if not whole_lines:
            raise
        raise InputError(
            f"{name}, row {number}: a quote is not closed, or a cell is too long. Close the quote, "
            "and double any quote inside a value."
        ) from None


def read(raw: bytes, name: str, choices: Choices, notes: ImportNotes) -> RawTable:
    encoding = _encoding(raw, name, choices, notes)
    lines = filter(str.strip, _lines(raw, encoding, name, ImportNotes()))
    sample = list(islice(lines, _SAMPLE_LINES))
    start = "".join(sample)[:5000]
    if len(_CONTROL.findall(start)) > len(start) / 100 or start.lstrip()[:2] in ("<!", "<?", '{"'):
        raise InputError(f"{name} is not a table of text. Save it again as CSV.")
    quote = _quote(sample)
    separator = _separator(sample, quote)

    def attempt(*, strict: bool) -> RawTable:
        said = ImportNotes()
        escape = "\\" if not strict and f"\\{quote}".encode() in raw else None
        lines = _lines(raw, encoding, name, said)
        reader = _reader(lines, separator, quote, strict=strict, escapechar=escape)
        table = text_rows.build(name, _rows(reader, name, whole_lines=not strict), choices, said)
        notes.add(said)
        return table

    try:
        table = attempt(strict=True)
    except csv.Error:  # Sloppy quotes do no harm as long as they swallow no other row.
        table = attempt(strict=False)
    # Semicolons come from places with decimal commas, and tabs from anywhere.
    unsure = separator == ";" or (separator != "," and any("," in line for line in sample[1:]))
    return replace(table, decimal=None if unsure else ".")
