"""A file for each arm, cut from a bundle. Comparisons share them, so a new β costs one arm."""

from pathlib import Path
from typing import NamedTuple, TypedDict

from gdvm.publish.folder import DATA, writing
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.training.devices import Device
from gdvm.training.frames import Metrics
from gdvm.views import replay

ANY_DEVICE = Device("cpu", "float32")
"""Stands in for the real one in names, so that a finished site is checked without PyTorch."""

_VERSION = 3  # Raise this when the same arm would give another file.
_ONLY_FOR_POKING = ("confidence", "sigma")


class _Frame(TypedDict):
    metrics: Metrics


class _Status(TypedDict):
    test: Metrics | None


class _ArmFile(TypedDict):
    status: _Status
    frames: list[_Frame]


_FORMAT = Format(_ArmFile, "Publish again.", version=replay.FORMAT)


class Figures(NamedTuple):
    """An arm's file without its points."""

    metrics: list[Metrics]
    test: Metrics | None
    """None if it diverged."""


def name(arm: Arm) -> str:
    """`arm` is a recorded one, or was planned for `ANY_DEVICE`."""
    return f"arm-{files.name_for(arm.id, replay.FORMAT, _VERSION)}.{DATA}"


def read(path: Path) -> Figures | None:
    """None if the file is absent or damaged, and so has to be made."""
    if not (found := _FORMAT.find(path)):
        return None
    return Figures([frame["metrics"] for frame in found["frames"]], found["status"]["test"])


def write(store: Store, arm: Arm, path: Path) -> None:
    """Write the file of a finished arm whose live t-SNE has been computed."""
    bundle = replay.bundle(store, Run.of([arm]), images=False)
    frames = [
        {part: value for part, value in frame["arms"][0].items() if part not in _ONLY_FOR_POKING}
        for frame in bundle["frames"]
    ]
    maps = bundle.get("maps", {}).get("tsne")
    content = {"status": bundle["statuses"][0], "frames": frames, "tsne": maps[0] if maps else []}
    with writing(path.parent):
        files.write_bytes(path, replay.compressed({"format": replay.FORMAT, **content}))
