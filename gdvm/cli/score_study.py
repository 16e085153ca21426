"""The part of `gdvm study` that compares score spaces: on sequences, or by a flag on a table."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gdvm.cli import inspect
from gdvm.cli.progress import ProgressBar
from gdvm.errors import InputError, TrainingError, check_whole

if TYPE_CHECKING:
    from gdvm.studies.report.tables import TextTable
    from gdvm.studies.scorespace.sources import Source


def add_flags(parser: argparse.ArgumentParser) -> None:
    about = "A .ts file or a file of labelled strings always gets this study."
    add = parser.add_argument_group("score spaces", about).add_argument
    add("--score-spaces", action="store_true", help="compare them on a table, in place of networks")
    add("--test", type=Path, metavar="FILE", help="test on these sequences, not on random splits")
    add("--splits", type=int, metavar="N", help="default: 10, or 5 beyond 1,500 examples")


def is_wanted(args: argparse.Namespace) -> bool:
    if args.score_spaces or args.test or _has_sequences(args):
        return True
    if args.splits is not None:
        raise InputError("--splits is for score spaces. Add --score-spaces, or leave it out.")
    return False


def _has_sequences(args: argparse.Namespace) -> bool:
    from gdvm.studies.grid import library

    # A study's `key = value` lines can pass for labelled strings.
    return (
        inspect.is_path(args.study)
        and library.is_something_else(args.study)
        and inspect.holds_sequences(args.study, args)
    )


def _source(args: argparse.Namespace) -> "Source":
    from gdvm.studies.scorespace import sources

    n_splits = None if args.splits is None else check_whole("--splits", args.splits, 1, 1000)
    if _has_sequences(args) or (args.test and not Path(args.study).exists()):
        if args.backbone not in (None, "auto", "none"):
            raise InputError("--backbone is for images, not for sequences. Leave it out.")
        label = args.label[-1] if args.label else None
        return sources.of_sequences(
            Path(args.study), args.test, n_splits, label, quick=args.quick, encoding=args.encoding
        )
    if args.test:
        raise InputError(f"--test is for sequences, and {args.study} has none. Leave it out.")
    return sources.of_table(inspect.catalogue_name(args.study, args), n_splits, quick=args.quick)


def run(
    args: argparse.Namespace,
) -> tuple["TextTable", list[dict[str, Any]], Callable[[Path], None]]:
    """Run the study. Return its table, its records, and a function that writes all results."""
    from gdvm.runs.store import Store
    from gdvm.storage.files import write_record
    from gdvm.studies.scorespace import finished, results, tables

    source = _source(args)
    for note in source.notes:
        print(inspect.printable(note), file=sys.stderr)
    with ProgressBar() as bar:
        bar.show("Starting", 0, 0)
        total = 100 * source.n_splits
        study = results.run(
            source, lambda k, share: bar.show_step("Fitting", int(100 * (k - 1 + share)), total)
        )
    try:
        where = f"Study {finished.add(Store(), study)} is on the Studies page of `gdvm app`."
    except TrainingError as error:
        where = f"This study is not on the Studies page. {error}"
    print(where, file=sys.stderr)
    return tables.of_study(study), tables.records(study), partial(write_record, record=study)
