"""`gdvm train`."""

import argparse
import json
import sys
from typing import Any

from gdvm.cli import inspect
from gdvm.cli.progress import ProgressBar
from gdvm.data import catalogue, own
from gdvm.errors import check_choice, check_whole
from gdvm.runs import disk_cap
from gdvm.runs.arm import Run
from gdvm.runs.scheduler import Scheduler, Status
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.spec.arms import DEFAULT_KINDS, KINDS
from gdvm.spec.metrics import shown_in
from gdvm.spec.recipe import FLAGS
from gdvm.spec.setting import spell
from gdvm.storage.files import writing_to
from gdvm.training import devices, presets
from gdvm.training.comparison import Comparison
from gdvm.training.examples import capacity
from gdvm.training.recipe import Recipe
from gdvm.workers.pool import default_workers

SUMMARY = "train and score a comparison"

# The live recipe makes fewer passes over more examples than this, down to the fewest.
_LIVE_EXAMPLES, _FEWEST_EPOCHS = 5000, 5

_COLUMNS = shown_in("command")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        metavar="DATA",
        help=f"a folder, a ZIP, a table, or one of {', '.join(catalogue.CATALOGUE)}",
    )
    add(
        "--variant",
        default=",".join(DEFAULT_KINDS),
        dest="variants",
        help=f"some of {','.join(KINDS)} (default: %(default)s)",
    )
    add(
        "--recipe", choices=presets.NAMES, default="live", help="the defaults for the options below"
    )
    for name, setting in FLAGS.items():
        kind: dict[str, Any] = {"type": type(setting.default), "choices": setting.choices}
        if isinstance(setting.default, bool):
            kind = {"action": argparse.BooleanOptionalAction}
        about = f"{setting.hint} (live: {spell(setting.default)})"
        add(f"--{name.replace('_', '-')}", help=about, **kind)
    add("--name", default="", help="what to call the run; a named run is never evicted")
    add("--device", choices=("auto", *devices.NAMES), default="auto", help="default: the best")
    add("--json", action="store_true", help="write only JSON to standard output")
    inspect.add_reading_flags(parser, backbone=True)


def _progress(run: Run, statuses: list[Status]) -> tuple[str, int, int]:
    epoch = min(status.step for status in statuses) // run.recipe.steps_per_epoch
    left = max(status.seconds_left or 0 for status in statuses)
    return f"epoch {epoch} of {run.recipe.epochs}, {left:.0f} s left", epoch, run.recipe.epochs


def _print_table(rows: list[dict[str, Any]]) -> None:
    columns = {k: m for k, m in _COLUMNS.items() if any(row[k] is not None for row in rows)}
    headings = {name: metric.title for name, metric in columns.items()}
    headings |= {first: f"test {headings[first]}" for first in [*headings][:1]}
    print("variant", *headings.values(), sep="    ")
    for row in rows:
        cells = (m.spell(row[name]).rjust(len(headings[name]) + 3) for name, m in columns.items())
        print(f"{row['variant']:7}", *cells)
    print(f"Run {rows[0]['run_id']} is on the Explore page of `gdvm app`.")


def _recipe(data: str, args: argparse.Namespace) -> Recipe:
    n_train = None if args.n_train is None else check_whole("n_train", args.n_train, 1, 10**7)
    if own.is_own(data):
        n_train = n_train or capacity(catalogue.load(data))
    settings = presets.preset(args.recipe, data, n_train)
    if own.is_own(data) and args.recipe == "live" and settings["n_train"] > _LIVE_EXAMPLES:
        epochs = round(Recipe().epochs * _LIVE_EXAMPLES / settings["n_train"])
        settings["epochs"] = max(_FEWEST_EPOCHS, epochs)
    chosen = {name: value for name in FLAGS if (value := getattr(args, name)) is not None}
    return Recipe.from_dict(settings | chosen | {"data": data}).resolved()


def run(args: argparse.Namespace) -> int:
    names = {name.strip().lower() for name in args.variants.split(",")}
    variants = [check_choice("--variant", name, KINDS) for name in sorted(names)]
    recipe = _recipe(inspect.catalogue_name(args.data, args), args)
    store = Store()
    with Scheduler(store, min(len(variants), default_workers())) as scheduler:
        device = devices.choose(scheduler.devices(), args.device)
        with writing_to(store.root):
            run = store.add_run(Comparison.of(recipe, variants), device)
            Shelf(store).add(run, args.name)
        print(f"Training on {run.arms[0].device.label}.", file=sys.stderr)
        with ProgressBar() as bar:
            statuses = scheduler.train(run.arms, lambda now: bar.show(*_progress(run, now)))
        disk_cap.enforce(store, scheduler.devices())
    rows = []
    for arm, status in zip(run.arms, statuses, strict=True):
        row = {"variant": arm.recipe.variant, "run_id": run.id}
        scores = {name: (status.test or {}).get(name) for name in _COLUMNS}
        about = {"error": status.message, "device": device.kind, "precision": device.precision}
        rows.append(row | scores | about | {"recipe": arm.recipe.to_dict()})
        if status.message:
            print(f"gdvm: {arm.recipe.variant}: {status.message}", file=sys.stderr)
    if args.json:
        print(json.dumps(rows, indent=2))
    else:
        _print_table(rows)
    return int(any(status.message for status in statuses))
