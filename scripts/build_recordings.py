"""Record the runs that the Lab and the lessons open with, into assets/recordings.

    python -m scripts.build_recordings [--again]

To add a recording, list its link's settings in `links`. The script keeps the arms that are up to
date, so it can be stopped and started again, and it removes those that no page asks for. Training
goes through the store, which also resumes. `--again` rewrites every file. A link that opens a
probe, as `show=decoder` does, gets a file of that probe for each of its arms.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

from safetensors.numpy import load_file

from gdvm.errors import InputError
from gdvm.lessons import library, tour
from gdvm.runs import live_projection_job, live_projections, probes
from gdvm.runs.arm import Arm, Run
from gdvm.runs.recordings import arm_file, shipped
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.spec.link import Values
from gdvm.storage import files
from gdvm.training.frames import Metrics
from gdvm.views.lab_link import LabLink


def links() -> list[Values]:
    """The settings of every recorded run, as a link to the Lab names them. The Lab's come first."""
    # The opening run's probes ship, so that they show without waiting for PyTorch to start.
    probed = [probe.opened_by for probe in probes.PROBES.values()]
    return [{}, *probed, *library.recorded(), *(stop.link for stop in tour.bundled_stops())]


class Wanted(NamedTuple):
    arm: Arm
    has_every_frame: bool
    has_weights: bool


class Plan(NamedTuple):
    listing: shipped.Index
    arms: list[Wanted]
    probes: dict[Path, tuple[Arm, str]]
    """The recorded arm and the probe's name, for each file of a probe."""


def plan() -> Plan:
    lab = LabLink()
    states = [lab.require(settings) for settings in links()]
    comparisons = [lab.comparison(state) for state in states]
    opening = comparisons[0]
    runs = [shipped.plan(comparison) for comparison in comparisons]
    betas = lab.beta_stops(lab.require({}))
    sweep = [shipped.plan(opening.changed(beta=beta)) for beta in betas]
    index: shipped.Index = {
        "runs": {run.id: [arm.id for arm in run.arms] for run in runs},
        "sweeps": {shipped.sweep_id(opening): [[arm.id for arm in run.arms] for run in sweep]},
    }
    played = {arm for run in runs for arm in run.arms}
    arms = dict.fromkeys(arm for run in (*runs, *sweep) for arm in run.arms)
    # Only the opening run's weights ship, since they take more room than an arm's frames.
    wanted = [Wanted(arm, arm in played, arm in runs[0].arms) for arm in arms]
    probed = {
        probes.shipped_path(arm, name): (arm, name)
        for state, run in zip(states, runs, strict=True)
        for name in probes.opened_by(state)
        for arm in run.arms
    }
    return Plan(index, wanted, probed)


def is_current(wanted: Wanted) -> bool:
    """The id covers the recipe, the data and the version of training."""
    try:
        recorded = arm_file.RecordedArm(shipped.path(wanted.arm.id))
    except InputError:
        return False
    return wanted[1:] == (recorded.has_every_frame, recorded.has_weights)


def train(scheduler: Scheduler, recorded: Arm) -> tuple[Arm, Metrics]:
    """Train the same recipe on this machine. Returns that arm and its test scores."""
    arm = scheduler.store.add_arm(recorded.recipe, shipped.DEVICE)
    (status,) = scheduler.train([arm])
    if status.test is None:
        raise SystemExit(f"{recorded.name} ({recorded.id}): {status.message}")
    return arm, status.test


def write_arm(
    store: Store, arm: Arm, path: Path, *, has_every_frame: bool = True, has_weights: bool = False
) -> None:
    """Write the recording of an arm that has finished in the store."""
    projections, outcome = {}, store.outcome(arm)
    assert outcome
    if has_every_frame and live_projections.is_needed(arm):
        for method in live_projections.METHODS:
            live_projection_job.complete(store, Run.of([arm]), method)
            projections[method] = live_projections.read(store, arm, method)
    arm_file.write(
        path,
        arm,
        [store.frame(arm, step) for step in arm.steps],
        outcome["test"],
        projections,
        load_file(store.weights_path(arm)) if has_weights else {},
        last_frame_only=not has_every_frame,
    )


def record(scheduler: Scheduler, wanted: Wanted) -> None:
    write_arm(
        scheduler.store,
        train(scheduler, wanted.arm)[0],
        shipped.path(wanted.arm.id),
        has_every_frame=wanted.has_every_frame,
        has_weights=wanted.has_weights,
    )


def record_probe(scheduler: Scheduler, recorded: Arm, name: str) -> None:
    arm, _ = train(scheduler, recorded)
    probes.complete(scheduler.lane, scheduler.store, [arm], name)
    result = probes.read(scheduler.store, arm, name)
    assert result
    probes.write_shipped(probes.shipped_path(recorded, name), result)


def rounds_alike(scheduler: Scheduler, recorded: Arm) -> bool:
    """Whether this machine gives the recorded numbers, so that its arms may join the others."""
    return train(scheduler, recorded)[1] == shipped.read(recorded.id).test


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--again", action="store_true", help="rewrite those that are up to date")
    again, (index, arms, probed) = parser.parse_args().again, plan()
    with Scheduler(Store(), 1) as scheduler:
        current = [] if again else list(filter(is_current, arms))
        is_any_missing = len(current) < len(arms) or not all(map(Path.exists, probed))
        if current and is_any_missing and not rounds_alike(scheduler, current[0].arm):
            print("Another machine made the recordings, so all are made again.")
            current = []
        needed = {shipped.path(wanted.arm.id) for wanted in current}
        needed |= {path for path, (arm, _) in probed.items() if shipped.path(arm.id) in needed}
        for path in set(shipped.FOLDER.iterdir()) - needed:
            path.unlink()
        for wanted in arms:
            if wanted not in current:
                record(scheduler, wanted)
            size = shipped.path(wanted.arm.id).stat().st_size
            print(f"{wanted.arm.id} {wanted.arm.name}: {size / 1000:.0f} kB", flush=True)
        for path, (arm, name) in probed.items():
            if not path.exists():
                record_probe(scheduler, arm, name)
            print(f"{arm.id} {arm.name}, {name}: {path.stat().st_size / 1000:.0f} kB", flush=True)
    files.write_record(shipped.INDEX, index)


if __name__ == "__main__":
    main()
