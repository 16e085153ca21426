"""`gdvm runs`: list, name and delete the runs that the Runs page shows."""

import argparse
import json
import sys
from datetime import datetime
from typing import Any

from gdvm.cli import inspect
from gdvm.data.own.caveat import leak_caveat
from gdvm.errors import InputError
from gdvm.runs.shelf import Shelf, ShelvedRun
from gdvm.runs.store import Store
from gdvm.storage.files import writing_to

SUMMARY = "list, name or delete your runs"

_RUN = "a run's name, or the start of its id"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="also those passed through in the Lab")
    parser.add_argument("--json", action="store_true", help="write the list as JSON")
    parser.set_defaults(action=_list)
    actions = parser.add_subparsers(metavar="{name,delete}")
    naming = actions.add_parser("name", help="name a run, so that it is never evicted")
    naming.add_argument("run", metavar="RUN", help=_RUN)
    naming.add_argument("name", metavar="NAME", help='"" removes its name')
    naming.set_defaults(action=_name)
    deleting = actions.add_parser("delete", help="delete runs; this cannot be undone")
    deleting.add_argument("runs", metavar="RUN", nargs="+", help=_RUN)
    deleting.set_defaults(action=_delete)


def _record(store: Store, entry: ShelvedRun) -> dict[str, Any]:
    from gdvm.export import summary

    run = entry.run
    flattered = summary.FLATTERED if run.profile.trained_on_everything else None
    return {
        "run_id": run.id,
        "name": entry.name,
        "used": datetime.fromtimestamp(entry.used).astimezone().isoformat(timespec="seconds"),
        "settings": summary.settings_line(run),
        "scores": {arm.name: summary.scores(store, arm) for arm in run.arms},
        "warning": leak_caveat(run.profile.data) or flattered,
    }


def _lines(record: dict[str, Any]) -> list[str]:
    from gdvm.export import summary

    scores = (
        f"{arm} {summary.headline(metrics) or 'has no score'}"
        for arm, metrics in record["scores"].items()
    )
    used = datetime.fromisoformat(record["used"])
    heading = f"{record['run_id']}  {used:%Y-%m-%d %H:%M}  {record['name']}".rstrip()
    details = record["settings"], ", ".join(scores), record["warning"]
    return [heading, *(f"    {detail}" for detail in details if detail)]


def _list(shelf: Shelf, args: argparse.Namespace) -> None:
    records = [_record(shelf.store, entry) for entry in shelf.entries(folded=args.all)]
    with inspect.ignoring_closed_pipe():
        if args.json:
            print(json.dumps(records, indent=2))
            return
        for record in records:
            print(*map(inspect.printable, _lines(record)), sep="\n")
    if not records:
        print("You have no runs yet. `gdvm train mnist-small` trains one.", file=sys.stderr)


def _id_of(shelf: Shelf, text: str) -> str:
    """A whole id is not opened, so that a damaged run can be deleted."""
    run_id = text if shelf.holds(text) else shelf.find(text).id
    if not shelf.holds(run_id):
        raise InputError(f"{run_id} is a recording that ships with the app. Choose one of yours.")
    return run_id


def _name(shelf: Shelf, args: argparse.Namespace) -> None:
    run_id = _id_of(shelf, args.run)
    with writing_to(shelf.store.root):
        shelf.rename(run_id, args.name)
    name = shelf.name(run_id)
    print(f"Run {run_id} is now called “{name}”." if name else f"Run {run_id} now has no name.")


def _delete(shelf: Shelf, args: argparse.Namespace) -> None:
    """Nothing is deleted unless every run is found."""
    run_ids = dict.fromkeys(_id_of(shelf, text) for text in args.runs)
    with writing_to(shelf.store.root):
        shelf.remove(run_ids)
    print(f"Deleted {', '.join(run_ids)}.")


def run(args: argparse.Namespace) -> int:
    args.action(Shelf(Store()), args)
    return 0
