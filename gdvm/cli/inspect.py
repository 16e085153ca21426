"""`gdvm inspect`, and the flags with which other commands read a user's own files."""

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
from gdvm.data import backbones, catalogue, own, sequences
from gdvm.errors import InputError
from gdvm.runs.shelf import HOST

SUMMARY = "show how your images or table are read"

_PHOTO_BACKBONE = "dinov2-small"
_UNNAMED = (None, "auto", "none")  # The values of --backbone that name no backbone.
_MOST_LINES = 20


class _WithHubNames(tuple[str, ...]):
    """A flag's choices, among which any name of a hub model also counts."""

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or bool(re.fullmatch(backbones.HUB_NAME, str(name)))


_BACKBONE_CHOICES = _WithHubNames(("auto", "none", *backbones.BACKBONES, "OWNER/MODEL"))


def add_table_flags(add: Callable[..., object]) -> None:
    """Add the flags that decide how an ambiguous table is read."""
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, . or ,")
    add("--encoding", metavar="NAME", help="a non-Unicode text's encoding, such as cp1251")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the table, to read")


def add_reading_flags(parser: argparse.ArgumentParser, *, backbone: bool = False) -> None:
    add = parser.add_argument_group(
        "your own files", "All of this is guessed if not given."
    ).add_argument
    columns: dict[str, Any] = {"action": "append", "metavar": "COLUMN"}
    add("--label", **columns, help="the label's name or number; repeat for columns of 0 and 1")
    add("--task", choices=own.TASKS)
    add("--leave-out", **columns, help="do not learn from this column")
    add("--use", **columns, help="learn from this column, even if it is a date or an identifier")
    add("--group", metavar="COLUMN", help="keep rows with the same value in one split; or none")
    add_table_flags(add)
    add("--pixels", action=argparse.BooleanOptionalAction, help="whether each row is an image")
    if backbone:
        about = f"a pretrained network for images; auto is {_PHOTO_BACKBONE} for photos"
        add("--backbone", choices=_BACKBONE_CHOICES, help=about)


def choices(args: argparse.Namespace) -> own.Choices:
    given = {field.name: getattr(args, field.name, None) for field in fields(own.Choices)}
    return own.Choices(**{name: value for name, value in given.items() if value is not None})


def is_path(text: str) -> bool:
    """Whether an argument is a path. A catalogue name wins; write such a folder as ./NAME."""
    if text.partition("+")[0] in catalogue.CATALOGUE or own.is_own(text):
        return False
    return os.path.lexists(text) or bool(re.search(r"[/\\~.]", text))


@contextmanager
def suggesting_flags() -> Iterator[None]:
    """Add to an `Ambiguous` error the flag that resolves it."""
    try:
        yield
    except own.Ambiguous as error:
        flag = f"--{error.choice.replace('_', '-')}"
        raise InputError(f"{error} The option for this is {flag}.") from None


@contextmanager
def ignoring_closed_pipe() -> Iterator[None]:
    """End quietly if standard output is closed early, as under `| head`."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:  # Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def holds_sequences(path: str, args: argparse.Namespace) -> bool:
    """Whether to read sequences. Any option other than --label and --encoding implies a table."""
    is_plain = replace(choices(args), label=(), encoding=None) == own.Choices()
    return is_plain and sequences.recognises(Path(path), args.encoding)


def read_own_data(path: str, args: argparse.Namespace) -> own.ParsedData:
    if holds_sequences(path, args):
        raise InputError(f"{path} holds sequences, which have no fixed inputs. Use `gdvm study`.")
    with suggesting_flags(), ProgressBar() as bar:
        return own.read(path, choices(args), bar.show)


def printable(text: str) -> str:
    """Replace control characters, so that a name from a file cannot steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _headline(summary: dict[str, Any]) -> str:
    shape = "×".join(map(str, summary["input_shape"]))
    examples = {"images": f"images of {shape}", "table": f"rows with {shape} inputs"}
    return (
        f"{summary['title']}: {summary['n_samples']:,} {examples[summary['kind']]}, "
        f"{len(summary['classes']):,} classes, {summary['task']}."
    )


def _leave_out_advice(leaks: Iterable[Iterable[str]]) -> list[str]:
    """A line with the options that leave these columns out, if there are any."""
    options = [f"--leave-out {shlex.quote(column)}" for columns in leaks for column in columns]
    return (
        [f"To leave these columns out, add: {' '.join(options)}"]
        if 0 < len(options) <= _MOST_LINES
        else []
    )


def _with_backbone(name: str, parsed: own.ParsedData, wanted: str | None) -> str:
    if wanted == "auto" and parsed.is_photos:
        try:
            fetch.ensure(with_backbone := f"{name}+{_PHOTO_BACKBONE}")
        except InputError as error:
            print(f"{error} Going on without a backbone.", file=sys.stderr)
            return name
        return with_backbone
    if wanted is None and parsed.is_photos:
        print(f"Photos do far better with --backbone {_PHOTO_BACKBONE}.", file=sys.stderr)
    return f"{name}+{wanted}" if wanted not in _UNNAMED else name


def catalogue_name(text: str, args: argparse.Namespace) -> str:
    """The name of the data, made ready to load. A path is first read and stored for the host."""
    wanted = getattr(args, "backbone", None)
    if is_path(text):
        parsed = read_own_data(text, args)
        name = own.keep(parsed, HOST)
        label = [f"Label: {', '.join(parsed.label[:10])}."] if parsed.label else []
        warnings = [f"Warning: {warning}" for warning in parsed.warnings]
        advice = _leave_out_advice(leak.columns for leak in parsed.leaks)
        for line in (_headline(parsed.summary()), *warnings, *advice, *label, *parsed.notes):
            print(printable(line), file=sys.stderr)
        name = _with_backbone(name, parsed, wanted)
    elif choices(args) != own.Choices():
        raise InputError(
            f"Options such as --label are for your own files, and there is no path {text!r}. "
            "Leave them out, or write a path as ./NAME."
        )
    else:
        name = f"{text}+{wanted}" if wanted not in _UNNAMED else text
        if own.is_own(name):
            warnings = [f"Warning: {leak.warning}" for leak in own.leaks(name)]
            for line in (*warnings, *own.grouping(name)):
                print(printable(line), file=sys.stderr)
    fetch.ensure(name)
    return name


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a folder, a ZIP, a table or sequences")
    add_reading_flags(parser)
    parser.add_argument("--json", action="store_true", help="write only JSON to standard output")


def _report_lines(summary: dict[str, Any]) -> Iterator[str]:
    yield _headline(summary)
    counts = zip(summary["counts"], summary["classes"], strict=True)
    warnings = summary["warnings"]
    sections = {
        "Warnings": [*warnings, *_leave_out_advice(summary["leaks"])],
        "Label": summary["label"],
        "Classes": [f"{count:>7,}  {name}" for count, name in counts],
        "Groups": summary["grouping"],
        "Columns left out": ["{name}: {reason}".format(**e) for e in summary["left_out"]],
        "Skipped": ["{name}: {reason}".format(**entry) for entry in summary["skipped"]],
        "Notes": [
            note
            for note in summary["notes"][len(warnings) :]
            if not note.startswith(("Skipped:", "Columns left out:", *summary["grouping"]))
        ],
    }
    for heading, lines in sections.items():
        if lines:
            yield from ("", heading, *(f"  {line}" for line in lines[:_MOST_LINES]))
        if len(lines) > _MOST_LINES:
            yield f"  and {len(lines) - _MOST_LINES:,} more, which --json lists"


def run(args: argparse.Namespace) -> int:
    if holds_sequences(args.path, args):
        dataset = sequences.read(
            Path(args.path), args.label[-1] if args.label else None, args.encoding
        )
        summary, lines = dataset.summary(), dataset.description().splitlines()
    else:
        summary = read_own_data(args.path, args).summary()
        lines = list(_report_lines(summary))
    with ignoring_closed_pipe():
        print(json.dumps(summary, indent=2) if args.json else "\n".join(map(printable, lines)))
    return 0
