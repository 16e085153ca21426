"""`gdvm grade`: make a gradebook from the files that students handed in."""

import argparse
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from gdvm import paths
from gdvm.cli import export, inspect
from gdvm.cli.progress import waiting_for
from gdvm.errors import InputError, check_number

if TYPE_CHECKING:
    from gdvm.lessons.gradebook import Gradebook
    from gdvm.lessons.library import Library

SUMMARY = "make a gradebook, as CSV, from the files that students handed in"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", type=Path, help="or a ZIP; subfolders and ZIPs within are read")
    add("--out", "-o", type=Path, metavar="FILE", help="default: gradebook.csv in the folder")
    add = parser.add_argument_group("for Canvas, Moodle or Blackboard").add_argument
    add("--into", type=Path, metavar="FILE", help="its exported gradebook; a copy gets the marks")
    add("--column", metavar="TITLE", help="the column to fill or to add (default: GDVM Lab)")
    add("--points", type=float, help="what it is out of (default: as the file says; if new, 100)")
    add("--lessons", metavar="LIST", help="those that count (default: those handed in)")


def _free_path(wanted: Path, content: bytes) -> Path:
    """A path that replaces no different gradebook, which may hold the teacher's marks."""
    paths = chain([wanted], (wanted.with_stem(f"{wanted.stem}-{number}") for number in count(2)))
    return next(p for p in paths if not p.exists() or (p.is_file() and p.read_bytes() == content))


def _print(text: str) -> None:
    print(inspect.printable(text).encode(errors="replace").decode())


def _check_flags(args: argparse.Namespace) -> None:
    if args.out and args.out.suffix.lower() in (".xlsx", ".xls", ".ods", ".html", ".htm", ".zip"):
        raise InputError(f"The gradebook is CSV. Write --out {args.out.with_suffix('.csv')}.")
    for flag in ("column", "points", "lessons"):
        if getattr(args, flag) is not None and not args.into:
            raise InputError(f"--{flag} needs --into, with a course system's gradebook.")
    if args.points is not None:
        check_number("--points", args.points, 0.01, 10**6)
    if args.out and args.into and args.out.resolve() == args.into.expanduser().resolve():
        raise InputError("--out would replace the course system's gradebook. Name another file.")


def _fill_in(args: argparse.Namespace, gradebook: "Gradebook", lessons: "Library") -> None:
    """Write a copy of the course system's gradebook that has the marks."""
    from gdvm.lessons.course_systems import filling
    from gdvm.lessons.course_systems.exported import Exported
    from gdvm.lessons.course_systems.points import Points

    exported = Exported.read(into := args.into.expanduser())
    names = [name.strip() for name in args.lessons.split(",")] if args.lessons else None
    points = Points(gradebook, lessons, names)
    filled = filling.fill(exported, points.marks(), args.column, args.points)
    for note in filled.notes:
        _print(note)
    out = _free_path(into.with_stem(f"{into.stem}-marked"), filled.content)
    export.write(out, filled.content)
    counted = ", ".join(f"{most} in {name}" for name, most in points.possible.items())
    _print(f"Questions that count: {counted}.")
    _print(f"Wrote {filled.summary} to {out}. Import that into {exported.system.title}.")


def run(args: argparse.Namespace) -> int:
    from gdvm.data.own.import_notes import counted
    from gdvm.lessons import collect, library
    from gdvm.lessons.gradebook import Gradebook

    _check_flags(args)
    source = args.folder.expanduser()
    lessons = library.load()
    with waiting_for("Reading the hand-ins"):
        submissions, inbox = collect.read(source, list(lessons.lessons.values()))
    exported = args.into and args.into.name  # It may lie in the folder.
    left_out = sorted(file for file in inbox.notes.skipped if file.name != exported)
    for name, reason in left_out:
        _print(f"Not read: {name}: {reason}")
    if inbox.ignored:
        _print(f"Ignored: {', '.join(counted(n, kind) for kind, n in inbox.ignored.items())}.")
    if not submissions:
        raise InputError(
            f"{source} holds no hand-in. "
            "Their names end in gdvm-lessons.html or gdvm-homework.html."
        )
    for fault in lessons.faults.values():
        _print(f"A lesson has a mistake, so only its earlier versions give marks: {fault}")
    gradebook = Gradebook(submissions, lessons, paths.home())
    for student in gradebook.students:
        if student.notes:
            _print(f"{student.name} ({', '.join(student.files)}): {' '.join(student.notes)}")
    content = gradebook.csv()
    folder = source if source.is_dir() else source.parent
    out = args.out or _free_path(folder / "gradebook.csv", content)
    export.write(out, content)
    what = f"{counted(len(gradebook.students), 'student')} from {counted(len(submissions), 'file')}"
    not_read = f" Not read: {len(left_out)}." if left_out else ""
    _print(f"Wrote {what} to {out}.{not_read}")
    if args.into:
        _fill_in(args, gradebook, lessons)
    return 0
