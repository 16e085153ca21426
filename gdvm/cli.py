"""The `gdvm` command. Slow imports wait until a subcommand needs them."""

import argparse
import json
import os
import runpy
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from typing import Any, NoReturn

import gdvm
from gdvm.data.catalogue import CATALOGUE
from gdvm.errors import InputError, TrainingError, check_choice, check_whole
from gdvm.paths import APP_ROOT
from gdvm.runs.arm import Run
from gdvm.runs.files import explain
from gdvm.runs.scheduler import Scheduler, Status, default_workers
from gdvm.runs.store import Store
from gdvm.training import devices
from gdvm.training.recipe import NETWORKS, PRESETS, VARIANTS, Recipe

_FIRST_PORT = 8501

# Heading and format of each test metric, by its name in the JSON output.
_COLUMNS = {
    "accuracy": ("test accuracy", ".1%"),
    "loss": ("log-loss", ".3f"),
    "silhouette": ("silhouette", ".3f"),
    "kl": ("KL", ".3g"),
    "sigma": ("mean sigma", ".3g"),
    "active_dims": ("active dims", ".0f"),
    "sampled_accuracy": ("sampled accuracy", ".1%"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _parser() -> argparse.ArgumentParser:
    # Abbreviated flags would stop working as soon as a later flag shared their beginning.
    parser = _Parser(prog="gdvm", description=gdvm.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=gdvm.__version__)
    commands = parser.add_subparsers(required=True, metavar="{app,train}")

    app = commands.add_parser("app", help="open the Lab in a browser", allow_abbrev=False)
    app.set_defaults(command=_app)
    app.add_argument("--port", type=int, help=f"default: the first free one from {_FIRST_PORT}")
    app.add_argument("--no-browser", action="store_true", help="only print the address")

    train = commands.add_parser("train", help="train and score a comparison", allow_abbrev=False)
    train.set_defaults(command=_train)
    add = train.add_argument
    add("data", metavar="DATA", help=", ".join(CATALOGUE))
    add("--variant", default="cnn,gdvm", dest="variants", help="cnn,gdvm by default; also gsnn")
    add("--recipe", choices=PRESETS, default="live", help="the defaults for the options below")

    def setting(flag: str, about: str, **options: Any) -> None:
        default = getattr(Recipe(), flag.removeprefix("--").replace("-", "_"))
        add(flag, help=f"{about} (live: {default})", **options)

    setting("--beta", "weight of the KL term, averaged over dimensions", type=float)
    setting("--latent-dim", "width of z", type=int)
    setting("--n-train", "training examples, in equal numbers per class", type=int)
    setting("--epochs", "passes over the training examples", type=int)
    setting("--seed", "picks the examples, the initial weights and the noise", type=int)
    setting("--dropout", "share of units dropped", type=float)
    add("--augment", action="store_true", default=None, help="distort the training inputs")
    setting("--label-noise", "share of training labels made wrong", type=float)
    setting("--learning-rate", "the optimiser's step size", type=float)
    setting("--network", "the trunk", choices=NETWORKS)
    add("--device", choices=("auto", *devices.NAMES), default="auto", help="default: the best")
    add("--json", action="store_true", help="write only JSON to standard output")
    return parser


def _is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=0.2):
        return True
    return False


def _open_when_up(port: int) -> None:
    while not _is_listening(port):
        time.sleep(0.1)
    webbrowser.open(f"http://localhost:{port}")


def _app(args: argparse.Namespace) -> int:
    default_workers()  # Refuse a bad GDVM_WORKERS here, not in the server's traceback.
    port = args.port
    if port is None:
        free = (port for port in range(_FIRST_PORT, _FIRST_PORT + 100) if not _is_listening(port))
        port = next(free, _FIRST_PORT)
    if _is_listening(check_whole("--port", port, 1, 65535)):
        raise InputError(f"Port {port} is in use. Choose another with --port.")
    # Without a desktop, webbrowser would take over the terminal with a text browser.
    desktop = sys.platform != "linux" or os.environ.keys() & {
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "BROWSER",
    }
    if desktop and not args.no_browser:
        threading.Thread(target=_open_when_up, args=(port,), daemon=True).start()
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), f"--server.port={port}"]
    runpy.run_module("streamlit", run_name="__main__")
    return 0


def _show_progress(run: Run, statuses: list[Status]) -> None:
    if not sys.stderr.isatty():
        return
    epoch = min(status.step for status in statuses) // run.recipe.steps_per_epoch
    left = max(status.seconds_left or 0 for status in statuses)
    line = f"epoch {epoch} of {run.recipe.epochs}, {left:.0f} s left"
    ended = all(status.ended for status in statuses)
    print(f"\r{'' if ended else line:50}\r", end="", file=sys.stderr, flush=True)


def _print_table(rows: list[dict[str, Any]]) -> None:
    print("variant", *(heading for heading, _ in _COLUMNS.values()), sep="    ")
    for row in rows:
        cells = (
            ("-" if row[name] is None else format(row[name], style)).rjust(len(heading) + 3)
            for name, (heading, style) in _COLUMNS.items()
        )
        print(f"{row['variant']:7}", *cells)
    print(f"Run {rows[0]['run_id']} is on the Explore page of `gdvm app`.")


def _train(args: argparse.Namespace) -> int:
    given = {field.name: getattr(args, field.name, None) for field in fields(Recipe)}
    chosen = {name: value for name, value in given.items() if value is not None}
    recipe = Recipe.from_dict(PRESETS[args.recipe] | chosen).resolved()
    names = {name.strip().lower() for name in args.variants.split(",")}
    variants = [check_choice("--variant", name, VARIANTS) for name in sorted(names)]
    store = Store()
    with Scheduler(store, min(len(variants), default_workers())) as scheduler:
        device = devices.choose(scheduler.devices(), args.device)
        try:
            run = store.add_run(recipe, variants, device)
        except OSError as error:
            raise TrainingError(explain(error, store.root)) from None
        print(f"Training on {run.arms[0].device.label}.", file=sys.stderr)
        statuses = scheduler.train(run.arms, lambda statuses: _show_progress(run, statuses))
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


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = _parser().parse_args(argv)
        return int(args.command(args))
    except (InputError, TrainingError) as error:
        print(f"gdvm: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("\ngdvm: Stopped. The same command goes on from here.", file=sys.stderr)
        return 130
