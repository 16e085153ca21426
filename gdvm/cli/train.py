"""`gdvm train`."""

import argparse
import json
import sys
from dataclasses import fields
from typing import Any

from gdvm.cli import inspect
from gdvm.cli.progress import Line
from gdvm.data import catalogue, own
from gdvm.errors import TrainingError, check_choice, check_whole
from gdvm.runs import disk_cap
from gdvm.runs.arm import Run
from gdvm.runs.scheduler import Scheduler, Status, default_workers
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.storage.files import explain
from gdvm.training import devices, presets
from gdvm.training.examples import capacity
from gdvm.training.recipe import HEADS, LATENT_RELUS, NETWORKS, VARIANTS, Recipe

SUMMARY = "train and score a comparison"

# The live recipe makes fewer passes over more examples than this, down to the fewest.
_LIVE_EXAMPLES, _FEWEST_EPOCHS = 5000, 5

# Heading and format of each test metric, by its name in the JSON output.
_COLUMNS = {
    "accuracy": ("test accuracy", ".1%"),
    "micro_f1": ("test micro-F1", ".3f"),
    "macro_f1": ("macro-F1", ".3f"),
    "loss": ("task loss", ".3f"),
    "silhouette": ("silhouette", ".3f"),
    "kl": ("KL", ".3g"),
    "sigma": ("mean sigma", ".3g"),
    "active_dims": ("active dims", ".0f"),
    "sampled_accuracy": ("sampled accuracy", ".1%"),
    "sampled_micro_f1": ("sampled micro-F1", ".3f"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        metavar="DATA",
        help=f"a folder, a ZIP, a table, or one of {', '.join(catalogue.CATALOGUE)}",
    )
    add("--variant", default="cnn,gdvm", dest="variants", help="cnn,gdvm by default; also gsnn")
    add(
        "--recipe", choices=presets.NAMES, default="live", help="the defaults for the options below"
    )

    def setting(flag: str, about: str, **options: Any) -> None:
        default = getattr(Recipe(), flag.removeprefix("--").replace("-", "_"))
        add(flag, help=f"{about} (live: {default})", **options)

    setting("--beta", "weight of the KL term, averaged over dimensions", type=float)
    setting("--latent-dim", "width of z", type=int)
    setting("--n-train", "training examples; of your own data, all by default", type=int)
    setting("--epochs", "passes over the training examples", type=int)
    setting("--seed", "picks the examples, the initial weights and the noise", type=int)
    setting("--dropout", "share of units dropped", type=float)
    add("--augment", action=argparse.BooleanOptionalAction, help="distort the training inputs")
    setting("--label-noise", "share of training labels made wrong", type=float)
    setting("--learning-rate", "the optimiser's step size", type=float)
    setting("--weight-decay", "pull of the weights towards zero", type=float)
    setting("--label-smoothing", "share of each label spread over all classes", type=float)
    setting("--network", "the trunk", choices=NETWORKS)
    setting("--latent-relu", "the paper's ReLU on the Gaussian layer", choices=LATENT_RELUS)
    setting("--head", "the zero-shot head", choices=HEADS)
    add("--name", default="", help="what to call the run; a named run is never evicted")
    add("--device", choices=("auto", *devices.NAMES), default="auto", help="default: the best")
    add("--json", action="store_true", help="write only JSON to standard output")
    inspect.add_reading_flags(parser, backbone=True)


def _progress(run: Run, statuses: list[Status]) -> str:
    epoch = min(status.step for status in statuses) // run.recipe.steps_per_epoch
    left = max(status.seconds_left or 0 for status in statuses)
    return f"epoch {epoch} of {run.recipe.epochs}, {left:.0f} s left"


def _print_table(rows: list[dict[str, Any]]) -> None:
    columns = {
        k: column for k, column in _COLUMNS.items() if any(row[k] is not None for row in rows)
    }
    print("variant", *(heading for heading, _ in columns.values()), sep="    ")
    for row in rows:
        cells = (
            ("-" if row[name] is None else format(row[name], style)).rjust(len(heading) + 3)
            for name, (heading, style) in columns.items()
        )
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
    given = {field.name: getattr(args, field.name, None) for field in fields(Recipe)}
    chosen = {name: value for name, value in given.items() if value is not None}
    return Recipe.from_dict(settings | chosen | {"data": data}).resolved()


def run(args: argparse.Namespace) -> int:
    names = {name.strip().lower() for name in args.variants.split(",")}
    variants = [check_choice("--variant", name, VARIANTS) for name in sorted(names)]
    recipe = _recipe(inspect.catalogue_name(args.data, args), args)
    store = Store()
    with Scheduler(store, min(len(variants), default_workers())) as scheduler:
        device = devices.choose(scheduler.devices(), args.device)
        try:
            run = store.add_run(recipe, variants, device)
            Shelf(store).add(run, args.name)
        except OSError as error:
            raise TrainingError(explain(error, store.root)) from None
        print(f"Training on {run.arms[0].device.label}.", file=sys.stderr)
        with Line() as line:
            statuses = scheduler.train(run.arms, lambda now: line.show(_progress(run, now)))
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
