"""Record the runs that the Lab and the lessons open with, into assets/recordings.

    python -m scripts.build_recordings [--again]

It keeps what is up to date, so it can be stopped and started again, and removes what no page
asks for. Training goes through the store, which also resumes. `--again` rewrites every file.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gdvm.errors import InputError
from gdvm.lessons import library
from gdvm.runs.arm import TRAINING_VERSION
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.training import devices
from gdvm.training.recipe import Recipe
from gdvm.ui.lab import controls as lab_controls
from gdvm.views import recordings, replay, stops


class Wanted(NamedTuple):
    name: str
    recipes: Sequence[Recipe]
    """One for a run, and one for each β of a sweep."""
    variants: Sequence[str]


def wanted() -> Iterator[Wanted]:
    for settings in [{}, *library.recorded()]:
        recipe, variants = lab_controls.comparison(lab_controls.checked(settings))
        yield Wanted(recordings.run_name(recipe, variants), [recipe], variants)
    recipe, variants = lab_controls.comparison(lab_controls.checked({}))
    sweep = [replace(recipe, beta=beta) for beta in stops.BETAS]
    yield Wanted(recordings.sweep_name(recipe, variants), sweep, variants)


def is_current(name: str) -> bool:
    try:
        return bool(recordings.read(recordings.path(name))["training"] == TRAINING_VERSION)
    except InputError:
        return False


def record(scheduler: Scheduler, name: str, recipes: Sequence[Recipe], arms: Sequence[str]) -> None:
    store, device = scheduler.store, devices.choose(scheduler.devices(), "cpu")
    runs = [store.add_run(recipe, arms, device) for recipe in recipes]
    for run in runs:
        for status in scheduler.train(run.arms):
            if status.state == "failed":
                raise SystemExit(f"{name}: {status.message}")
    if name.startswith("sweep"):
        content = recordings.of_sweep(store, runs, name)
    else:
        content = recordings.of_run(store, runs[0], name)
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


if __name__ == "__main__":
    main()
