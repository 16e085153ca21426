"""`gdvm grade`: make a gradebook from the files that students handed in."""

import argparse
from itertools import chain, count
from pathlib import Path

from gdvm import paths
from gdvm.cli import export, inspect
from gdvm.errors import InputError

SUMMARY = "make a gradebook, as CSV, from the files that students handed in"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", type=Path, help="or a ZIP; subfolders and ZIPs within are read")
    add("--out", "-o", type=Path, metavar="FILE", help="default: gradebook.csv in the folder")


def _free_path(folder: Path, content: bytes) -> Path:
    """A path that replaces no different gradebook, which may hold the teacher's marks."""
    names = chain(["gradebook.csv"], (f"gradebook-{number}.csv" for number in count(2)))
    paths = (folder / name for name in names)
    return next(p for p in paths if not p.exists() or (p.is_file() and p.read_bytes() == content))


def _print(text: str) -> None:
    print(inspect.printable(text).encode(errors="replace").decode())


def run(args: argparse.Namespace) -> int:
    from gdvm.data.own.import_notes import counted
    from gdvm.lessons import collect, library
    from gdvm.lessons.gradebook import Gradebook

    source = args.folder.expanduser()
    if args.out and args.out.suffix.lower() in (".xlsx", ".xls", ".ods", ".html", ".htm", ".zip"):
        raise InputError(f"The gradebook is CSV. Write --out {args.out.with_suffix('.csv')}.")
    lessons = library.load()
    submissions, inbox = collect.read(source, list(lessons.lessons.values()))
    left_out = sorted(inbox.notes.skipped)
    for name, reason in left_out:
        _print(f"Not read: {name}: {reason}")
    if inbox.ignored:
        _print(f"Ignored: {', '.join(counted(n, kind) for kind, n in inbox.ignored.items())}.")
    if not submissions:
        raise InputError(f"{source} holds no hand-in. Their names end in gdvm-lessons.html.")
    for fault in lessons.faults.values():
        _print(f"A lesson has a mistake, so only its earlier versions give marks: {fault}")
    gradebook = Gradebook(submissions, lessons, paths.home())
    for student in gradebook.students:
        if student.notes:
            _print(f"{student.name} ({', '.join(student.files)}): {' '.join(student.notes)}")
    content = gradebook.csv()
    out = args.out or _free_path(source if source.is_dir() else source.parent, content)
    export.write(out, content)
    what = f"{counted(len(gradebook.students), 'student')} from {counted(len(submissions), 'file')}"
    not_read = f" Not read: {len(left_out)}." if left_out else ""
    _print(f"Wrote {what} to {out}.{not_read}")
    return 0
