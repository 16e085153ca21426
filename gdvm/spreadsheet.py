"""Write CSV in which a spreadsheet takes no text for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# Labels such as -1, +1 and a bare + or - are common, harmless, and must come back as written.
_HARMLESS = re.compile(r"[+-](\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?|\++|-+", re.ASCII)
# What a spreadsheet turns into a number, a date, a time or a truth value.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_CONVERTED = re.compile(
    rf"(?i)true|false|(?=\D*\d)([\d\s.,:/%()$€£+-]|(?<=\d)e|(?<=[\d ])[ap]m|{_MONTH})++"
)
_UNCHANGED = re.compile(r"-?(0|[1-9]\d{0,10})", re.ASCII)


def verbatim(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would change, such as 007 or 1/2."""
    return f"'{text}" if _CONVERTED.fullmatch(text) and not _UNCHANGED.fullmatch(text) else text


def _cell(value: object, digits: int) -> object:
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    if isinstance(value, str) and _FORMULA.match(value) and not _HARMLESS.fullmatch(value):
        return f"'{value}"
    return value


def encoded(rows: Iterable[Sequence[object]], digits: int = 7) -> bytes:
    """The rows as CSV, with the byte-order mark by which Excel recognises UTF-8."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_cell(value, digits) for value in row] for row in rows)
    return buffer.getvalue().encode("utf-8-sig", errors="replace")
