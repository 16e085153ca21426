"""`gdvm prepare`: train the Lab's and the lessons' settings before class."""

import argparse
import sys

from gdvm.cli import grid_flags
from gdvm.cli.inspect import printable
from gdvm.cli.progress import ProgressBar
from gdvm.runs import disk_cap, prepared
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store

SUMMARY = "train the Lab's and the lessons' settings before class"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--forget", action="store_true", help="train nothing, and let the cap evict all prepared"
    )
    grid_flags.configure(parser)


def run(args: argparse.Namespace) -> int:
    from gdvm.classroom import lessons
    from gdvm.classroom.preparation import PreparedArms, prepare
    from gdvm.lessons.grid_training import all_cores

    store = Store()
    if args.forget:
        prepared.forget(store)
        print("Nothing counts as prepared now. The networks stay until the cap needs their room.")
        return 0
    grid = grid_flags.chosen(args)
    for note in lessons.notes(grid.lessons):
        print(printable(note), file=sys.stderr)
    with Scheduler(store, all_cores()) as scheduler, ProgressBar() as bar:
        settings, trained = prepare(scheduler, grid, bar.show_step)
        disk_cap.enforce(store, scheduler.devices())
    print(f"Settings ready: {settings}. Networks trained for them now: {trained}.")
    print(f"{PreparedArms.of(store)} The cap on runs is {disk_cap.cap_mb(store):,g} MB.")
    return 0
