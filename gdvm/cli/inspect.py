"""`gdvm inspect`, and the flags by which other commands read someone's own files."""

import argparse
import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from gdvm.cli import fetch
from gdvm.cli.progress import ProgressBar
from gdvm.data import catalogue, own, sequences
from gdvm.data.backbones import BACKBONES
from gdvm.errors import InputError
from gdvm.runs.shelf import HOST

SUMMARY = "show what is understood of your images or table"

_PHOTO_BACKBONE = "dinov2-small"
_MOST_LINES = 20


def add_table_flags(add: Callable[..., object]) -> None:
    """Those that settle a table which reads two ways."""
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, . or ,")
    add("--encoding", metavar="NAME", help="of text that is not Unicode, such as cp1251")
    add("--sheet", metavar="NAME", help="one of a workbook's sheets, or of several tables")


def add_reading_flags(parser: argparse.ArgumentParser, *, backbone: bool = False) -> None:
    add = parser.add_argument_group(
        "your own files", "All of this is guessed if not given."
    ).add_argument
    columns: dict[str, Any] = {"action": "append", "metavar": "COLUMN"}
    add("--label", **columns, help="its name or number; repeat it for columns of 0 and 1")
    add("--task", choices=own.TASKS)
    add("--leave-out", **columns, help="do not learn from it")
    add("--use", **columns, help="learn from it, though it is a date or an identifier")
    add_table_flags(add)
    add("--pixels", action=argparse.BooleanOptionalAction, help="whether each row is an image")
    if backbone:
        about = f"a pretrained network for images; auto is {_PHOTO_BACKBONE} for photos"
        add("--backbone", choices=("auto", "none", *BACKBONES), help=about)


def choices(args: argparse.Namespace) -> own.Choices:
    given = {field.name: getattr(args, field.name, None) for field in fields(own.Choices)}
    return own.Choices(**{name: value for name, value in given.items() if value is not None})


def is_path(text: str) -> bool:
    """A catalogue name wins over a folder of that name, which is then written ./NAME."""
    if text.partition("+")[0] in catalogue.CATALOGUE or own.is_own(text):
        return False
    return os.path.lexists(text) or bool(re.search(r"[/\\~.]", text))


@contextmanager
def naming_flags() -> Iterator[None]:
    try:
        yield
    except own.Ambiguous as error:
        flag = f"--{error.choice.replace('_', '-')}"
        raise InputError(f"{error} The option for this is {flag}.") from None


@contextmanager
def piping() -> Iterator[None]:
    """End quietly if the reader of standard output has had enough, as under `| head`."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:  # Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def holds_sequences(path: str, args: argparse.Namespace) -> bool:
    """Any option for tables but --label and --encoding says that it is a table after all."""
    is_plain = replace(choices(args), label=(), encoding=None) == own.Choices()
    return is_plain and sequences.recognises(Path(path), args.encoding)


def understand(path: str, args: argparse.Namespace) -> own.ParsedData:
    if holds_sequences(path, args):
        raise InputError(f"{path} holds sequences, which have no fixed inputs. Use `gdvm study`.")
    with naming_flags(), ProgressBar() as bar:
        return own.read(path, choices(args), bar.show)


def printable(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _headline(summary: dict[str, Any]) -> str:
    shape = "×".join(map(str, summary["input_shape"]))
    what = {"images": f"images of {shape}", "table": f"rows with {shape} inputs"}
    return (
        f"{summary['title']}: {summary['n_samples']:,} {what[summary['kind']]}, "
        f"{len(summary['classes']):,} classes, {summary['task']}."
    )


def _leaving_out(leaks: Iterable[Iterable[str]]) -> list[str]:
    """A line with the options that leave these columns out, if there are any."""
    options = [f"--leave-out {shlex.quote(column)}" for columns in leaks for column in columns]
    return [f"To do without, add: {' '.join(options)}"] if 0 < len(options) <= _MOST_LINES else []


def _with_backbone(name: str, found: own.ParsedData, wanted: str | None) -> str:
    if wanted == "auto" and found.is_photos:
        try:
            fetch.ensure(through := f"{name}+{_PHOTO_BACKBONE}")
        except InputError as error:
            print(f"{error} Going on without a backbone.", file=sys.stderr)
            return name
        return through
    if wanted is None and found.is_photos:
        print(f"Photos do far better with --backbone {_PHOTO_BACKBONE}.", file=sys.stderr)
    return f"{name}+{wanted}" if wanted in BACKBONES else name


def catalogue_name(text: str, args: argparse.Namespace) -> str:
    """That of data which is ready to load. Files are read and kept for the host first."""
    wanted = getattr(args, "backbone", None)
    if is_path(text):
        found = understand(text, args)
        name = own.keep(found, HOST)
        label = [f"Label: {', '.join(found.label[:10])}."] * bool(found.label)
        warnings = [f"Warning: {warning}" for warning in found.warnings]
        advice = _leaving_out(leak.columns for leak in found.leaks)
        for line in (_headline(found.summary()), *warnings, *advice, *label, *found.notes):
            print(printable(line), file=sys.stderr)
        name = _with_backbone(name, found, wanted)
    elif choices(args) != own.Choices():
        raise InputError(
            f"Options such as --label are for your own files, and there is no path {text!r}. "
            "Leave them out, or write a path as ./NAME."
        )
    else:
        name = f"{text}+{wanted}" if wanted in BACKBONES else text
        for leak in own.leaks(name) if own.is_own(name) else ():
            print(printable(f"Warning: {leak.warning}"), file=sys.stderr)
    fetch.ensure(name)
    return name


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a folder, a ZIP, a table or sequences")
    add_reading_flags(parser)
    parser.add_argument("--json", action="store_true", help="write only JSON to standard output")


def _described(summary: dict[str, Any]) -> Iterator[str]:
    yield _headline(summary)
    counts = zip(summary["counts"], summary["classes"], strict=True)
    warnings = summary["warnings"]
    sections = {
        "Warnings": [*warnings, *_leaving_out(summary["leaks"])],
        "Label": summary["label"],
        "Classes": [f"{count:>7,}  {name}" for count, name in counts],
        "Columns left out": ["{name}: {reason}".format(**e) for e in summary["left_out"]],
        "Skipped": ["{name}: {reason}".format(**entry) for entry in summary["skipped"]],
        "Notes": [
            note
            for note in summary["notes"][len(warnings) :]
            if not note.startswith(("Skipped:", "Columns left out:"))
        ],
    }
    for heading, lines in sections.items():
        if lines:
            yield from ("", heading, *(f"  {line}" for line in lines[:_MOST_LINES]))
        if len(lines) > _MOST_LINES:
            yield f"  and {len(lines) - _MOST_LINES:,} more, which --json lists"


def run(args: argparse.Namespace) -> int:
    if holds_sequences(args.path, args):
        found = sequences.read(
            Path(args.path), args.label[-1] if args.label else None, args.encoding
        )
        summary, lines = found.summary(), found.description().splitlines()
    else:
        summary = understand(args.path, args).summary()
        lines = list(_described(summary))
    with piping():
        print(json.dumps(summary, indent=2) if args.json else "\n".join(map(printable, lines)))
    return 0
