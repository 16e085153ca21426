"""Read Excel workbooks, .xlsx and .xls. A formula gives the value that was saved with it."""

import io
import re
import unicodedata
import zipfile
from dataclasses import replace
from datetime import timedelta
from typing import Any

from gdvm.data.own import limits
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats import text_rows
from gdvm.data.own.formats.files import Unreadable
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.raw_table import RawTable, cell_text
from gdvm.errors import InputError

_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]{0,99}?\br=["']([A-Z]+)(\d+)["'][^<>]{0,99}(?<!/)>"""
)


def _check_size(raw: bytes, name: str) -> None:
    """Check the limits first: a sheet loads as a full rectangle, so one distant cell is costly."""
    with zipfile.ZipFile(io.BytesIO(raw)) as zipped:
        limits.check("file_bytes", sum(e.file_size for e in zipped.infolist()), f"Unpacked, {name}")
        for entry in zipped.infolist():
            rows, columns, tail = 0, 0, b""
            with zipped.open(entry) as file:
                while block := file.read(1 << 20):
                    cells = _FILLED_CELL.findall(tail + block)
                    tail = block[-200:]
                    for letters in {letters for letters, _ in cells}:
                        number = sum(
                            (letter - 64) * 26**power for power, letter in enumerate(letters[::-1])
                        )
                        columns = max(columns, number)
                    rows = max([rows, *(int(row) for _, row in cells)])
                    limits.check_table(rows - 1, columns, name)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, timedelta):  # As Excel shows it, in hours and not in days.
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return unicodedata.normalize("NFC", cell_text(value)).replace("\xa0", " ")


def _sheets(raw: bytes, name: str) -> dict[str, Any]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    try:
        if raw.startswith(b"PK"):
            _check_size(raw, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        visible = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
        return {
            title: sheet for title in visible if (sheet := book.get_sheet_by_name(title)).height
        }
    except InputError:
        raise
    except Exception:  # A damaged ZIP fails in many ways.
        fix = "Save it again as .xlsx or CSV, without a password."
        raise Unreadable(name, "a workbook that is damaged or locked", fix) from None


def read(raw: bytes, name: str, choices: Choices, notes: ImportNotes) -> RawTable:
    if not (sheets := _sheets(raw, name)):
        raise InputError(f"{name} is empty. Export it again.")
    title = choices.sheet or max(sheets, key=lambda key: sheets[key].height * sheets[key].width)
    if title not in sheets:
        message = f"{name} has no sheet {title!r}. Choose from {listed(sheets, 20)}."
        raise Ambiguous(message, "sheet", sheets)
    if len(sheets) > 1 and not choices.sheet:
        others = listed(other for other in sheets if other != title)
        notes.info.append(f"The largest sheet, {title!r}, was read, and not {others}.")
    rows = sheets[title].to_python(skip_empty_area=False)
    lines = ((number, list(map(_text, row))) for number, row in enumerate(rows, 1))
    return replace(text_rows.build(name, lines, choices, notes), sheets=tuple(sheets))
