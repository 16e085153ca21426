"""The recordings in assets/recordings: a file for each arm, and an index of their runs.

scripts/build_recordings.py writes them. A recorded arm has an id of its own, since the same recipe
gives slightly different numbers on another machine.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import TypedDict

from gdvm.paths import ASSETS
from gdvm.runs.arm import Run
from gdvm.runs.recordings import arm_file, figure_3
from gdvm.runs.recordings.arm_file import RecordedArm
from gdvm.storage.reader import Format
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device

FOLDER = ASSETS / "recordings"
INDEX = FOLDER / "index.json"
DEVICE = Device("cpu", "float32")


class Index(TypedDict):
    runs: dict[str, list[str]]
    """The ids of each run's arms, by the run's id."""
    sweeps: dict[str, list[list[str]]]
    """The ids of the arms at each stop of the β slider, by `sweep_id`."""


_INDEX = Format(Index, arm_file.FIX)


@cache
def index() -> Index:
    return _INDEX.find(INDEX) or {"runs": {}, "sweeps": {}}


def runs() -> dict[str, list[str]]:
    """The ids of each recorded run's arms, by the run's id."""
    return index()["runs"] | figure_3.index()["runs"]


def path(arm_id: str) -> Path:
    folder = figure_3.FOLDER if figure_3.has_arm(arm_id) else FOLDER
    return folder / f"{arm_id}{arm_file.SUFFIX}"


@lru_cache(16)  # A wide arm takes about 5 MB.
def read(arm_id: str) -> RecordedArm:
    return RecordedArm(path(arm_id))


def has_arm(arm_id: str) -> bool:
    """Whether the arm is in a recorded run. An arm that is only in a sweep lacks most frames."""
    return any(arm_id in arm_ids for arm_ids in runs().values())


def has_run(run_id: str) -> bool:
    return run_id in runs()


def run(run_id: str) -> Run:
    return Run(run_id, tuple(read(arm_id).arm for arm_id in runs()[run_id]))


def plan(comparison: Comparison) -> Run:
    """The run that a recording of the comparison would be, whether or not there is one."""
    return Run.of(arm.as_recorded() for arm in Run.plan(comparison, DEVICE).arms)


def find(comparison: Comparison) -> Run | None:
    planned = plan(comparison)
    return planned if has_run(planned.id) else None


def sweep_id(comparison: Comparison) -> str:
    """The id that is shared by all comparisons that differ only in β."""
    return plan(comparison.changed(beta=0.0)).id
