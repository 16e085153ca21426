"""Recognise a table's format by its suffix and first bytes, and call that format's reader."""

import io

from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import delimited, excel, kinds, npz, parquet, weka
from gdvm.data.own.formats.files import File, is_archive
from gdvm.data.own.import_notes import ImportNotes
from gdvm.data.own.raw_table import RawTable
from gdvm.errors import InputError


def unsupported_reason(file: File) -> str:
    """Say why a file is read neither as an image nor as a table."""
    if is_archive(file):
        return "an archive among other data, or nested too deeply; unpack it first"
    return kinds.BY_SUFFIX.get(file.suffix, "not an image or a table")


def _read(file: File, choices: Choices, notes: ImportNotes) -> RawTable:
    raw, name = file.read(), str(file.path)
    kind = kinds.of_zip(io.BytesIO(raw)) if raw.startswith(kinds.ZIP_START) else kinds.by_start(raw)
    if file.suffix == ".npz" or kind == kinds.ARRAYS:
        return npz.as_table(npz.read(raw, name, choices, notes), name)
    if kind not in (None, kinds.WORKBOOK):
        advice = "; unpack it first" if kind == kinds.ARCHIVE else ""
        raise InputError(f"{name} is {kind}{advice}.")
    if raw.startswith(kinds.ZIP_START) and not (kind or file.suffix.startswith(".xls")):
        raise InputError(f"{name} is a ZIP archive that is damaged or cut short. Copy it again.")
    if raw.startswith((kinds.ZIP_START, kinds.OFFICE_START)):
        return excel.read(raw, name, choices, notes)
    if raw.startswith(b"PAR1") or file.suffix in parquet.SUFFIXES:
        return parquet.read(raw, name, choices, notes)
    if file.suffix == ".arff" or raw[:9].lower() == b"@relation":
        return weka.read(raw, name, choices, notes)
    return delimited.read(raw, name, choices, notes)


def read_table(
    file: File, choices: Choices, notes: ImportNotes, *, may_be_ragged: bool = False
) -> RawTable:
    """Read a table. Its first bytes overrule its suffix, since many an .xls file is really text."""
    table = _read(file, choices, notes)
    if table.fault and not may_be_ragged:
        raise InputError(table.fault)
    return table
