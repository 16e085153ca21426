"""Record the runs that the Lab and the lessons open with, into assets/recordings.

    python -m scripts.build_recordings [--again]

The opening run's final weights go into assets/weights, so that the Lab can poke them.
It keeps what is up to date, so it can be stopped and started again, and removes what no page
asks for. Training goes through the store, which also resumes. `--again` rewrites every file.
"""

import argparse
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gdvm.errors import InputError
from gdvm.export import recorded
from gdvm.lessons import library
from gdvm.runs import live_map_job, live_maps
from gdvm.runs.arm import TRAINING_VERSION
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.spec.recipe import SETTINGS
from gdvm.storage import files
from gdvm.training import devices
from gdvm.training.comparison import Comparison
from gdvm.views import recordings, replay
from gdvm.views.lab_link import LabLink


class Wanted(NamedTuple):
    name: str
    comparisons: Sequence[Comparison]
    """One for a run, and one for each β of a sweep."""


def wanted() -> Iterator[Wanted]:
    lab = LabLink()
    opening, *others = (lab.comparison(lab.require(each)) for each in [{}, *library.recorded()])
    for comparison in (opening, *others):
        yield Wanted(recordings.run_name(comparison), [comparison])
    sweep = [opening.changed(beta=beta) for beta in SETTINGS["beta"].stops]
    yield Wanted(recordings.sweep_name(opening), sweep)


def has_weights(name: str) -> bool:
    """Only the opening run's networks ship, since each takes as much room as two recordings."""
    return name == next(wanted()).name


def is_current(name: str) -> bool:
    if has_weights(name) and not recorded.path(name).exists():
        return False
    try:
        content = recordings.read(recordings.path(name))
    except InputError:
        return False
    arms = content["run"]["arms"] if "run" in content else []
    lacks_maps = any(arm["latentDim"] > 2 for arm in arms) and not content.get("maps")
    return content["training"] == TRAINING_VERSION and not lacks_maps


def record(scheduler: Scheduler, name: str, comparisons: Sequence[Comparison]) -> None:
    store, device = scheduler.store, devices.choose(scheduler.devices(), "cpu")
    runs = [store.add_run(comparison, device) for comparison in comparisons]
    for run in runs:
        for status in scheduler.train(run.arms):
            if status.state == "failed":
                raise SystemExit(f"{name}: {status.message}")
    if name.startswith("sweep"):
        content = recordings.of_sweep(store, runs, name)
    else:
        for method in live_maps.METHODS:
            live_map_job.complete(store, runs[0], method)
        content = recordings.of_run(store, runs[0], name)
    if has_weights(name):
        recorded.write(store, runs[0], name)
    files.write_bytes(recordings.path(name), replay.compressed(content))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--again", action="store_true", help="rewrite those that are up to date")
    again, plan = parser.parse_args().again, {one.name: one for one in wanted()}
    with Scheduler(Store()) as scheduler:
        for name, one in plan.items():
            if again or not is_current(name):
                record(scheduler, *one)
            print(f"{name}: {recordings.path(name).stat().st_size / 1000:.0f} kB", flush=True)
    for path in recordings.FOLDER.glob(f"*{recordings.SUFFIX}"):
        if path.name.removesuffix(recordings.SUFFIX) not in plan:
            path.unlink()
    for path in recorded.FOLDER.iterdir():
        if not has_weights(path.stem):
            path.unlink()


if __name__ == "__main__":
    main()
