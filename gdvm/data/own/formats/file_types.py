"""Recognise a file's format by its suffix and first bytes, and call that format's reader."""

from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import delimited, excel, npz, parquet, weka
from gdvm.data.own.formats.files import File, is_archive
from gdvm.data.own.import_notes import ImportNotes
from gdvm.data.own.raw_table import RawTable

IMAGES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif"),
    *(".pgm", ".ppm", ".pbm"),
)
TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".parquet", ".pq", ".arff", ".npz")
MAYBE_TABLES = (".txt", ".data", ".dat")
SUFFIXES = (".zip", ".tar", ".tgz", ".gz", ".xz", *TABLES, *MAYBE_TABLES, *IMAGES)

_ADVICE = {
    (".heic", ".heif"): "a HEIC photo; export it as JPEG",
    (".ods", ".numbers", ".xlsb", ".json", ".jsonl"): "not a format that is read; export it as CSV",
    (".pkl", ".pickle", ".pt", ".joblib"): "a pickle, which could run code; save it as CSV or NPZ",
    (".npy",): "a single array; save inputs and labels with numpy.savez(file, X=X, y=y)",
    (".rar", ".7z"): "an archive that is not read; pack it as ZIP",
}


def why_not(file: File) -> str:
    """For a file that is neither an image nor a table."""
    if is_archive(file):
        return "an archive within a folder or an archive; unpack it first"
    found = (advice for suffixes, advice in _ADVICE.items() if file.suffix in suffixes)
    return next(found, "not an image or a table")


def is_foreign(file: File) -> bool:
    return any(file.suffix in suffixes for suffixes in _ADVICE)


def read_table(file: File, choices: Choices, notes: ImportNotes) -> RawTable:
    """The first bytes count for more than the name: many an .xls is text, and a .csv a workbook."""
    raw, name = file.read(), str(file.path)
    if file.suffix == ".npz":
        return npz.as_table(npz.read(raw, name, notes), name)
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return excel.read(raw, name, choices, notes)
    if raw.startswith(b"PAR1") or file.suffix in (".parquet", ".pq"):
        return parquet.read(raw, name, choices, notes)
    if file.suffix == ".arff" or raw[:9].lower() == b"@relation":
        return weka.read(raw, name, choices, notes)
    return delimited.read(raw, name, choices, notes)
