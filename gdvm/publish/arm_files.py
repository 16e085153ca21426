"""A site's file for each arm: its frames as the browser draws them.

Comparisons share these files, so moving β fetches only one arm.
"""

from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import numpy as np

from gdvm.analysis.separation import Floats
from gdvm.publish.folder import DATA, writing
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.training.devices import Device
from gdvm.training.frames import Metrics
from gdvm.views import replay

ANY_DEVICE = Device("cpu", "float32")
"""The device in the files' names, so that a finished site can be checked without PyTorch."""

_VERSION = 4  # Raise this when the same arm would give another file.
_ONLY_FOR_TESTING_INPUTS = ("confidence", "sigma")


class _Frame(TypedDict):
    metrics: Metrics
    xy: Any


class _Status(TypedDict):
    test: Metrics | None


class _ArmFile(TypedDict):
    status: _Status
    frames: list[_Frame]


_FORMAT = Format(_ArmFile, "Publish again.", version=replay.FORMAT)


class ArmScores(NamedTuple):
    """The numbers in an arm's file."""

    metrics: list[Metrics]
    test: Metrics | None
    """The test scores, or None if the arm diverged."""


def name(arm: Arm, rounding: str) -> str:
    """The file name of a recorded arm, or of one that was planned for `ANY_DEVICE`."""
    return f"arm-{files.name_for(arm.id, rounding, replay.FORMAT, _VERSION)}.{DATA}"


def read(path: Path) -> ArmScores | None:
    """The file's numbers, or None if it is absent or damaged and so has to be made."""
    if not (content := _FORMAT.find(path)):
        return None
    return ArmScores([frame["metrics"] for frame in content["frames"]], content["status"]["test"])


def last_points(path: Path) -> Floats:
    """Where the last frame of an arm that did not diverge has its points, in the plane."""
    moves = (frame["xy"] for frame in _FORMAT.read(path)["frames"])
    total: Floats = np.sum([move["unit"] * np.array(move["steps"]) for move in moves], axis=0)
    return total.reshape(-1, 2)


def write(store: Store, arm: Arm, path: Path) -> None:
    """Write the file of a finished arm whose live t-SNE has been computed."""
    bundle = replay.bundle(store, Run.of([arm]), images=False)
    frames = [frame["arms"][0] for frame in bundle["frames"]]
    for frame in frames:
        for part in _ONLY_FOR_TESTING_INPUTS:
            frame.pop(part, None)
    (tsne,) = bundle["maps"].get("tsne", [[]])
    content = {"status": bundle["statuses"][0], "frames": frames, "tsne": tsne}
    with writing(path.parent):
        files.write_bytes(path, replay.compressed({"format": replay.FORMAT, **content}))
