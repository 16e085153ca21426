"""`gdvm train`: train a comparison, and print its test scores."""

import argparse
import json
import sys
from typing import Any

from gdvm.cli import inspect, method_flag
from gdvm.cli.progress import ProgressBar, waiting_for
from gdvm.data import catalogue, own
from gdvm.data.own.caveat import leak_caveat
from gdvm.errors import check_whole
from gdvm.runs import disk_cap
from gdvm.runs.arm import Run
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.shelf import Shelf
from gdvm.runs.status import Status
from gdvm.runs.store import Store
from gdvm.spec import own_methods
from gdvm.spec.arm_spec import ArmSpec
from gdvm.spec.arms import DEFAULT_KINDS, KINDS, trainable, variant_named
from gdvm.spec.metrics import shown_in
from gdvm.spec.recipe import FLAGS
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
    arms = parser.add_mutually_exclusive_group()
    arms.add_argument(
        "--arm",
        action="append",
        metavar="KIND[:SETTING=VALUE...]",
        help="one arm with its own settings, as in cnn:dropout=0.2; repeat it for each arm",
    )
    arms.add_argument(
        "--variant",
        dest="variants",
        help=f"some of {','.join(KINDS)} (default: cnn,gdvm and those of --method)",
    )
    method_flag.add(parser)
    add(
        "--recipe",
        choices=presets.NAMES,
        help="the defaults for the options below (default: live for a bundled set, else auto)",
    )
    for name, setting in FLAGS.items():
        options: dict[str, Any] = {"type": type(setting.default), "choices": setting.choices}
        if isinstance(setting.default, bool):
            options = {"action": argparse.BooleanOptionalAction}
        add(f"--{name.replace('_', '-')}", help=setting.hint, **options)
    add("--name", default="", help="what to call the run; a named run is never evicted")
    add("--device", choices=("auto", *devices.NAMES), default="auto", help="default: the best")
    add("--json", action="store_true", help="write only JSON to standard output")
    inspect.add_reading_flags(parser, backbone=True)


def _progress(run: Run, statuses: list[Status]) -> tuple[str, int, int]:
    steps = [status.step for status in statuses if not status.message]
    epoch = min(steps, default=0) // run.recipe.steps_per_epoch
    left = max(status.seconds_left or 0 for status in statuses)
    return f"epoch {epoch} of {run.recipe.epochs}, {left:.0f} s left", epoch, run.recipe.epochs


def _print_table(rows: list[dict[str, Any]]) -> None:
    """Print a line for each metric and a column for each arm, since the metrics are many."""
    lines = [["", *(row["name"] for row in rows)]] + [
        [f"test {metric.title}", *(metric.spell(row[name]) for row in rows)]
        for name, metric in _COLUMNS.items()
        if any(row[name] is not None for row in rows)
    ]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for title, *cells in lines:
        print(title.ljust(first), *map(str.rjust, cells, widths), sep="    ")
    print(f"Run {rows[0]['run_id']} is on the Explore page of `gdvm app`.")


def _named_settings(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in FLAGS if (value := getattr(args, name)) is not None}


def _recipe(data: str, args: argparse.Namespace) -> Recipe:
    n_train = None if args.n_train is None else check_whole("n_train", args.n_train, 1, 10**7)
    if own.is_own(data) or args.recipe == "auto":
        n_train = n_train or capacity(catalogue.load(data))
    settings = presets.preset(
        args.recipe, data, n_train, latent_dim=args.latent_dim, head=args.head
    )
    if own.is_own(data) and args.recipe == "live" and settings["n_train"] > _LIVE_EXAMPLES:
        epochs = round(Recipe().epochs * _LIVE_EXAMPLES / settings["n_train"])
        settings["epochs"] = max(_FEWEST_EPOCHS, epochs)
    return Recipe.from_dict(settings | _named_settings(args))


def _arms(args: argparse.Namespace) -> list[ArmSpec]:
    if args.arm:
        return list(map(ArmSpec.parse, args.arm))
    if args.variants is None:
        return [ArmSpec(kind) for kind in (*DEFAULT_KINDS, *own_methods.newest().values())]
    kinds = {variant_named(name.strip(), "--variant") for name in args.variants.split(",")}
    return [ArmSpec(kind) for kind in trainable() if kind in kinds]


def _score_again(store: Store, run: Run) -> None:
    """An arm that an older version finished lacks some of the test scores."""
    for arm in run.arms:
        if (test := (store.outcome(arm) or {}).get("test")) and "cosine_silhouette" not in test:
            store.reopen(arm)


def run(args: argparse.Namespace) -> int:
    method_flag.load(args)
    arms = _arms(args)
    data = inspect.catalogue_name(args.data, args)
    args.recipe = args.recipe or ("live" if catalogue.is_bundled(data) else "auto")
    recipe = _recipe(data, args)
    arms = presets.preset_arms(args.recipe, _named_settings(args), arms)
    comparison, store = Comparison.of_arms(recipe, arms).resolved(), Store()
    with Scheduler(store, min(len(arms), default_workers())) as scheduler:
        with waiting_for("Starting PyTorch"):
            device = devices.choose(scheduler.devices(), args.device, comparison)
        with writing_to(store.root):
            run = store.add_run(comparison, device)
            _score_again(store, run)
            Shelf(store).keep(run, args.name)
        print(f"Training on {run.arms[0].device.label}.", file=sys.stderr)
        with ProgressBar() as bar:
            statuses = scheduler.train(run.arms, lambda now: bar.show(*_progress(run, now)))
        disk_cap.enforce(store, scheduler.devices())
    rows = []
    for arm, status in zip(run.arms, statuses, strict=True):
        row = {"name": arm.name, "variant": arm.recipe.variant, "run_id": run.id}
        scores = {name: (status.test or {}).get(name) for name in _COLUMNS}
        about = {"error": status.message, "device": arm.device.kind}
        about["precision"] = arm.device.precision
        about["warning"] = leak_caveat(arm.recipe.data)
        rows.append(row | scores | about | {"recipe": arm.recipe.to_dict()})
        if status.message:
            print(f"gdvm: {arm.name}: {status.message}", file=sys.stderr)
    if args.json:
        print(json.dumps(rows, indent=2))
    elif any(status.test for status in statuses):
        _print_table(rows)
    return int(any(status.message for status in statuses))
