"""`gdvm study`: a verdict on one's own data, a study from a preset or a file, or score spaces.

The studies package is imported only when this command runs, so that the others start quickly.
"""

import argparse
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from gdvm.cli import fetch, inspect, method_flag, score_study
from gdvm.cli.progress import ProgressBar, waiting_for
from gdvm.data import catalogue, own
from gdvm.errors import InputError, TrainingError, check_whole
from gdvm.training import devices

if TYPE_CHECKING:
    from gdvm.runs.store import Store
    from gdvm.studies.executors.base import Executor
    from gdvm.studies.grid.runner import TimeEstimate
    from gdvm.studies.grid.study import Study
    from gdvm.studies.report.tables import TextTable

SUMMARY = "find out whether GDVM helps on your data, or rerun a table of the paper"

_OUTPUTS = {
    "csv": "the table",
    "latex": "the table",
    "results": "every seed's scores, as JSON; a study resumes from those that the file has",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "your data (a file or folder), a preset or a TOML file; none lists the presets"
    add("study", metavar="PATH|STUDY", nargs="?", help=about)
    add("--quick", action="store_true", help="a study's quick form, with fewer seeds and epochs")
    add("--data", metavar="NAME", help="use this data set in place of the study's own")
    about = "one arm, as in `gdvm train`, in place of the study's own; repeat it for each arm"
    add("--arm", action="append", metavar="KIND[:SETTING=VALUE...]", help=about)
    method_flag.add(parser)
    add("--seeds", type=int, metavar="N", help="in place of the study's own number, or of 5")
    about = "compute the Lab's landscape for PATH, or for a data set's name"
    add("--landscape", action="store_true", help=about)
    add("--estimate", action="store_true", help="only say how long it would take")
    add("--device", choices=("auto", *devices.NAMES), default="auto", help="default: the best")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--workers", type=int, metavar="N", help="default: one per core, or per GPU")
    where("--cluster", metavar="ADDRESS", help="train on the Dask cluster of this scheduler")
    for name, what in _OUTPUTS.items():
        add(f"--{name}", type=Path, metavar="FILE", help=f"also write {what}")
    add("--json", action="store_true", help="write only JSON to standard output")
    inspect.add_reading_flags(parser, backbone=True)
    score_study.add_flags(parser)


def _refuse(args: argparse.Namespace, names: Mapping[str, object], why: str) -> None:
    """Raise an error if any flag in `names` differs from the default given there."""
    for name, default in names.items():
        if getattr(args, name) != default:
            raise InputError(f"--{name.replace('_', '-')} {why}. Leave it out.")


def _reading_defaults() -> dict[str, object]:
    inspect.add_reading_flags(parser := argparse.ArgumentParser(), backbone=True)
    return vars(parser.parse_args([]))


def _executor(args: argparse.Namespace, store: "Store", data: str) -> "Executor":
    from gdvm.studies.executors.cluster import Cluster
    from gdvm.studies.executors.local import Local

    if args.cluster:
        return Cluster(store, args.cluster, data, args.device)
    with waiting_for("Starting PyTorch"):
        return Local(store, args.device, args.workers)


def _announce(args: argparse.Namespace, start: "TimeEstimate", hardware: str) -> None:
    from gdvm.studies.grid.runner import duration

    line = f"{start.total} runs, {start.done} of them done already"
    if start.done < start.total:
        line += f": {duration(start.seconds_left)}, {start.workers} at a time"
    print(f"{line}, on {hardware}.", file=sys.stderr, flush=True)
    if args.estimate and args.json:
        print(json.dumps(start._asdict()))


def _write(
    args: argparse.Namespace,
    table: "TextTable",
    records: list[dict[str, Any]],
    write_results: Callable[[Path], None],
) -> None:
    from gdvm.storage.files import write_bytes
    from gdvm.studies.report import formats

    writers = {
        "csv": lambda path: write_bytes(path, formats.as_csv(records)),
        "latex": lambda path: write_bytes(path, formats.latex(table).encode()),
        "results": write_results,
    }
    for name, write in writers.items():
        if (path := getattr(args, name)) is None:
            continue
        if name != "results" and not records:
            print(f"There is no table to write to {path}.", file=sys.stderr)
            continue
        try:
            write(path)
        except OSError as error:
            raise TrainingError(
                f"Cannot write {path}: {error.strerror}. Name another file; nothing is retrained."
            ) from None


def _list(args: argparse.Namespace) -> int:
    from gdvm.studies.grid import library

    titles = {name: library.load(name).name for name in library.names()}
    width = max(map(len, titles))
    lines = (f"{name:{width}}  {title}" for name, title in titles.items())
    print(json.dumps(titles, indent=2) if args.json else "\n".join(lines))
    return 0


def _write_and_print(
    args: argparse.Namespace,
    table: "TextTable",
    records: list[dict[str, Any]],
    write_results: Callable[[Path], None],
) -> None:
    """Write the files that the flags ask for, then print the table, or its records as JSON."""
    from gdvm.studies.report import formats

    _write(args, table, records, write_results)
    print(json.dumps(records, indent=2) if args.json else formats.text(table))


def _is_data(source: str) -> bool:
    from gdvm.studies.grid import library

    return own.is_own(source) or library.is_something_else(source)


def _chosen_study(args: argparse.Namespace) -> "Study":
    """The named preset or file, or a study of the arms of `--arm` on the named data."""
    from gdvm.studies.grid import library

    seeds = {} if args.seeds is None else {"seeds": args.seeds}
    is_catalogued = args.study in catalogue.CATALOGUE and args.study not in library.names()
    if args.arm and (is_catalogued or _is_data(args.study)):
        _refuse(args, {"quick": False, "data": None}, "is for a preset or a TOML file")
        return library.of_arms(inspect.catalogue_name(args.study, args), args.arm, **seeds)
    study = library.load(args.study, quick=args.quick, data=args.data, variants=args.arm, **seeds)
    _refuse(args, _reading_defaults(), f"is for your own data, and {args.study} is a study")
    return study


def _study(args: argparse.Namespace) -> int:
    from gdvm.runs.store import Store
    from gdvm.studies.grid import resume
    from gdvm.studies.grid.plan import Plan
    from gdvm.studies.grid.runner import Runner
    from gdvm.studies.report import formats, tables

    method_flag.load(args)
    study = _chosen_study(args)
    try:
        fetch.ensure(study.data)
    except InputError as error:
        raise InputError(f"{error} `--data NAME` runs the study on another data set.") from None
    plan, store = Plan(study), Store()
    with _executor(args, store, study.data) as executor, ProgressBar() as bar:
        earlier = args.results and resume.read(args.results)
        runner = Runner(plan, store, executor, earlier=earlier)
        _announce(args, runner.estimate(), runner.results.hardware)
        if taken := runner.earlier.taken:
            print(f"Taken from {args.results}, and not trained again: {taken}.", file=sys.stderr)
        if args.estimate:
            return 0
        copy = args.results
        if copy and copy.exists() and not (earlier and resume.covers(runner.results, earlier)):
            print(f"{copy} holds other results. It is replaced at the end.", file=sys.stderr)
            copy = None
        results = runner.run(bar.show, copy)
    table, records = tables.of_study(results), formats.records(results)
    _write_and_print(args, table, records, results.write)
    if not args.json:
        print(f"Study {runner.id} is on the Studies page of `gdvm app`.")
    return int(any(record["mean"] is None for record in records))


def _verdict(args: argparse.Namespace) -> int:
    from gdvm.runs.shelf import Shelf
    from gdvm.runs.store import Store
    from gdvm.studies.report import formats
    from gdvm.studies.verdict.verdict_runner import VerdictRunner

    others = {"quick": False, "data": None, "cluster": None}
    _refuse(args, others, "is for a preset or a TOML file, not for your own data")
    args.backbone = args.backbone or "auto"  # As on the Data page.
    name, store = inspect.catalogue_name(args.study, args), Store()
    with _executor(args, store, name) as executor, ProgressBar() as bar:
        verdict_runner = VerdictRunner(name, Shelf(store), executor)
        if runner := verdict_runner.runner:
            _announce(args, runner.estimate(), runner.results.hardware)
        elif args.estimate:
            raise InputError("There is too little data to split, so only a final model would run.")
        if args.estimate:
            return 0
        printed: set[str] = set()

        def report(text: str, done: int, total: int) -> None:
            for line in verdict_runner.scores_so_far():
                if line not in printed:
                    bar.print_above(line)
                    printed.add(line)
            bar.show(text, done, total)

        verdict = verdict_runner.run(report)
    _write(args, verdict.table(), verdict.records(), verdict.write)
    if args.json:
        print(json.dumps(verdict.summary(), indent=2))
    else:
        parts = [formats.text(verdict.table())] if verdict.outcomes else []
        parts += ["\n".join([verdict.sentence, *verdict.remarks]), verdict.about_the_model]
        if verdict.run:
            parts[-1] += (
                f"\nUse it with `gdvm predict {verdict.run} PATH` or `gdvm export {verdict.run}`."
            )
        with inspect.ignoring_closed_pipe():
            print("\n\n".join(parts))
    return int(verdict.run is None)


def _landscape(args: argparse.Namespace) -> int:
    from gdvm.runs.store import Store
    from gdvm.studies.landscape import tables
    from gdvm.studies.landscape.runner import LandscapeRunner

    _refuse(args, {"quick": False, "data": None, "score_spaces": False}, "is not for a landscape")
    name, store = inspect.catalogue_name(args.study, args), Store()
    with _executor(args, store, name) as executor, ProgressBar() as bar:
        runner = LandscapeRunner(name, store, executor)
        _announce(args, runner.estimate(), runner.hardware)
        if args.estimate:
            return 0
        landscape = runner.run(bar.show)
    table, records = tables.of_tuned_arms(landscape), list(tables.records(landscape))
    _write_and_print(args, table, records, landscape.write)
    if not args.json:
        print(f"The Lab shows it: run `gdvm app`, and open /?data={quote(name)}&landscape=true")
    return 0


def _score_spaces(args: argparse.Namespace) -> int:
    others = {"data": None, "estimate": False, "device": "auto", "workers": None, "cluster": None}
    _refuse(args, others, "is for studies of networks, not of score spaces")
    _write_and_print(args, *score_study.run(args))
    return 0


def run(args: argparse.Namespace) -> int:
    if args.study is None and args.landscape:
        raise InputError("--landscape needs data, as in `gdvm study moons --landscape`.")
    if args.study is None:
        return _list(args)
    if args.workers is not None:
        check_whole("--workers", args.workers, 1, 256)
    for name in _OUTPUTS:  # Check the paths now, and not after hours of training.
        if (path := getattr(args, name)) and (path.is_dir() or not path.parent.is_dir()):
            raise InputError(f"--{name} must name a file in a folder that exists; got {path}.")
    if args.landscape:
        carry_out = _landscape
    elif score_study.is_wanted(args):
        carry_out = _score_spaces
    elif args.arm or not _is_data(args.study):
        return _study(args)
    else:
        carry_out = _verdict
    why = "is for a preset, a TOML file, or arms that --arm names"
    _refuse(args, {"arm": None, "method": [], "seeds": None}, why)
    return carry_out(args)
