"""Tell kinds of file apart, by suffix and by content, and name those that are not read."""

import zipfile
from typing import IO

IMAGES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".pgm", ".ppm", ".pbm"),
)
TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".parquet", ".pq", ".arff", ".npz")
MAYBE_TABLES = (".txt", ".data", ".dat")
ZIPS = (".zip", ".tm")
TARS = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
SUFFIXES = (*ZIPS, ".tar", ".tgz", ".gz", ".xz", ".xml", *TABLES, *MAYBE_TABLES, *IMAGES)

ZIP_START, OFFICE_START = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
WORKBOOK, ARRAYS, ARCHIVE = "an Excel workbook", "an NPZ file", "a ZIP archive"

_AS_CSV = "; export the table as CSV"
_PICKLE = "a pickle, which could run code; save it as CSV or NPZ"
_ARRAY = "a single array; save inputs and labels with numpy.savez(file, X=X, y=y)"
_AS_ZIP = " archive, which is not read; pack it as ZIP"
_AS_PNG = "; export it as PNG or JPEG"

BY_SUFFIX = {
    **dict.fromkeys((".pkl", ".pickle", ".pt", ".joblib"), _PICKLE),
    **dict.fromkeys((".json", ".jsonl"), f"JSON{_AS_CSV}"),
    **dict.fromkeys((".dng", ".cr2", ".cr3", ".nef", ".arw"), f"a raw photo{_AS_PNG}"),
    ".dcm": f"a DICOM image{_AS_PNG}",
    ".svg": f"a vector drawing{_AS_PNG}",
    ".ods": f"an OpenDocument spreadsheet{_AS_CSV}",
    ".numbers": f"an Apple Numbers spreadsheet{_AS_CSV}",
    ".xlsb": f"a binary Excel workbook{_AS_CSV}",
    ".dta": f"a Stata file{_AS_CSV}",
    ".sas7bdat": f"a SAS file{_AS_CSV}",
    **dict.fromkeys((".rds", ".rdata", ".rda"), f"an R data file{_AS_CSV}"),
    ".doc": f"a Word document{_AS_CSV}",
    ".ppt": f"a PowerPoint presentation{_AS_CSV}",
    ".npy": _ARRAY,
    ".rar": f"a RAR{_AS_ZIP}",
    ".7z": f"a 7-Zip{_AS_ZIP}",
}
_BY_START = {
    b"%PDF-": f"a PDF document{_AS_CSV}",
    b"{\\rtf": f"a rich-text document{_AS_CSV}",
    b"SQLite format": f"an SQLite database{_AS_CSV}",
    b"\x89HDF": f"an HDF5 file{_AS_CSV}",
    b"MATLAB 5": f"a MATLAB file{_AS_CSV}",
    b"MATLAB 7": f"a MATLAB file{_AS_CSV}",
    b"$FL2": f"an SPSS file{_AS_CSV}",
    b"<stata_dta>": BY_SUFFIX[".dta"],
    b"ARROW1": "an Arrow or Feather file; save it as Parquet",
    b"\x93NUMPY": _ARRAY,
    **dict.fromkeys((b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"), _PICKLE),
    b"Rar!\x1a": BY_SUFFIX[".rar"],
    b"7z\xbc\xaf": BY_SUFFIX[".7z"],
    b"\xfd7zXZ": "compressed with xz; unpack it first",
    b"BZh91AY": "compressed with bzip2; unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it first",
    **dict.fromkeys((b"\x89PNG", b"\xff\xd8\xff"), "an image; end its name in .png or .jpg"),
}
_BY_MEMBER = {
    "xl/workbook.xml": WORKBOOK,
    "xl/workbook.bin": WORKBOOK,
    "word/document.xml": f"a Word document{_AS_CSV}",
    "ppt/presentation.xml": f"a PowerPoint presentation{_AS_CSV}",
    "content.xml": f"an OpenDocument file{_AS_CSV}",
    "index/document.iwa": f"an Apple Numbers or Pages document{_AS_CSV}",
    "meta-inf/container.xml": "an e-book, not data",
    "meta-inf/manifest.mf": "a Java program, not data",
    "data.pkl": "a PyTorch file, which could run code; save its arrays with numpy.savez",
    "model.weights.h5": "a Keras model, not data",
}


def by_start(raw: bytes) -> str | None:
    """Say what a file is and what to do, if its first bytes show a kind that is not read."""
    return next((kind for start, kind in _BY_START.items() if raw.startswith(start)), None)


def of_zip(file: IO[bytes]) -> str | None:
    """Tell a ZIP's kind: WORKBOOK, ARRAYS, ARCHIVE or one that is not read. None if damaged."""
    try:
        with zipfile.ZipFile(file) as zipped:
            names = [name.lower().replace("\\", "/") for name in zipped.namelist()]
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        return None
    if names and all(name.endswith(".npy") for name in names):
        return ARRAYS
    members = {*names, *("data.pkl" for name in names if name.endswith("/data.pkl"))}
    return next((kind for member, kind in _BY_MEMBER.items() if member in members), ARCHIVE)
