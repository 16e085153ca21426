"""`gdvm study`."""

import argparse
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from gdvm.cli import fetch
from gdvm.errors import InputError, TrainingError, check_whole
from gdvm.runs import files
from gdvm.runs.store import Store
from gdvm.studies import export, library, tables
from gdvm.studies.cluster import Cluster
from gdvm.studies.executor import Executor
from gdvm.studies.local import Local
from gdvm.studies.plan import Plan
from gdvm.studies.results import Results
from gdvm.studies.runner import Progress, Runner, duration
from gdvm.training import devices

SUMMARY = "compare variants over seeds, or rerun a table of the paper"

_LOG_EVERY = 30  # Seconds between lines of progress, where there is no terminal to redraw.
_OUTPUTS: dict[str, tuple[str, Callable[[Results, Path], None]]] = {
    "csv": ("the table", lambda r, path: files.write_bytes(path, export.as_csv(export.records(r)))),
    "latex": (
        "the table",
        lambda r, path: files.write_bytes(path, export.latex(tables.of_study(r)).encode()),
    ),
    "results": ("every seed's figures, as JSON", Results.write),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("study", metavar="STUDY", nargs="?", help="a preset or a TOML file; none lists the presets")
    add("--quick", action="store_true", help="its quick form, with fewer seeds and epochs")
    add("--data", metavar="NAME", help="use this data set in place of the study's own")
    add("--estimate", action="store_true", help="only say how long it would take")
    add("--device", choices=("auto", *devices.NAMES), default="auto", help="default: the best")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--workers", type=int, metavar="N", help="default: one per core, or per GPU")
    where("--cluster", metavar="ADDRESS", help="train on the Dask cluster of this scheduler")
    for name, (what, _) in _OUTPUTS.items():
        add(f"--{name}", type=Path, metavar="FILE", help=f"also write {what}")
    add("--json", action="store_true", help="write only JSON to standard output")


class _Meter:
    def __init__(self) -> None:
        self._logged = time.monotonic()

    def __call__(self, progress: Progress) -> None:
        if sys.stderr.isatty():
            line = "" if progress.done == progress.total else str(progress)
            print(f"\r{line:60}\r", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._logged > _LOG_EVERY:
            self._logged = time.monotonic()
            print(f"{progress}.", file=sys.stderr, flush=True)


def _executor(args: argparse.Namespace, store: Store, data: str) -> Executor:
    if args.cluster:
        return Cluster(store, args.cluster, data, args.device)
    workers = None if args.workers is None else check_whole("--workers", args.workers, 1, 256)
    return Local(store, args.device, workers)


def _list(*, as_json: bool) -> int:
    titles = {name: library.load(name).name for name in library.names()}
    lines = (f"{name:20}{title}" for name, title in titles.items())
    print(json.dumps(titles, indent=2) if as_json else "\n".join(lines))
    return 0


def run(args: argparse.Namespace) -> int:
    if args.study is None:
        return _list(as_json=args.json)
    study = library.load(args.study, quick=args.quick, data=args.data)
    outputs = {name: path for name in _OUTPUTS if (path := getattr(args, name))}
    for name, path in outputs.items():  # Now, and not after hours of training.
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"--{name} must name a file in a folder that exists; got {path}.")
    try:
        fetch.ensure(study.data)
    except InputError as error:
        raise InputError(f"{error} `--data NAME` runs the study on another data set.") from None
    plan, store = Plan(study), Store()
    with _executor(args, store, study.data) as executor:
        runner = Runner(plan, store, executor)
        start = runner.estimate()
        line = f"{start.total} runs, {start.done} of them done already"
        if start.done < start.total:
            line += f": {duration(start.seconds_left)}, {executor.width} at a time"
        print(f"{line}, on {runner.results.hardware}.", file=sys.stderr, flush=True)
        if args.estimate:
            if args.json:
                print(json.dumps(start._asdict()))
            return 0
        results = runner.run(_Meter())
    for name, path in outputs.items():
        try:
            _OUTPUTS[name][1](results, path)
        except OSError as error:
            raise TrainingError(
                f"Cannot write {path}: {error.strerror}. Name another file; nothing is retrained."
            ) from None
    if args.json:
        print(json.dumps(export.records(results), indent=2))
    else:
        print(export.text(tables.of_study(results)))
        print(f"Study {runner.id} is on the Studies page of `gdvm app`.")
    return int(any(record["mean"] is None for record in export.records(results)))
