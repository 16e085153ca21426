"""A file for each arm, cut from a bundle. Comparisons share them, so a new β costs one arm."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypedDict

from gdvm.lessons import library
from gdvm.publish.folder import DATA, writing
from gdvm.runs.arm import Arm
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.training.devices import Device
from gdvm.training.frames import Metrics
from gdvm.training.recipe import Recipe
from gdvm.views import recordings, replay, wire
from gdvm.views.lab_link import LabLink

ANY_DEVICE = Device("cpu", "float32")
"""Stands in for the real one in names, so that a finished site is checked without PyTorch."""

_VERSION = 1  # Raise this when the same arm would give another file.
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
    """`arm` was planned for `ANY_DEVICE`."""
    return f"arm-{files.name_for(arm.id, replay.FORMAT, _VERSION)}.{DATA}"


def read(path: Path) -> Figures | None:
    """None if the file is absent or damaged, and so has to be made."""
    if not (found := _FORMAT.find(path)):
        return None
    return Figures([frame["metrics"] for frame in found["frames"]], found["status"]["test"])


def write(bundle: wire.Json, k: int, path: Path) -> None:
    """The file of the bundle's arm k."""
    frames = [
        {part: value for part, value in arm.items() if part not in _ONLY_FOR_POKING}
        for frame in bundle["frames"]
        if (arm := frame["arms"][k])
    ]
    maps = bundle.get("maps", {}).get("tsne")
    content = {"status": bundle["statuses"][k], "frames": frames, "tsne": maps[k] if maps else []}
    with writing(path.parent):
        files.write_bytes(path, replay.compressed({"format": replay.FORMAT, **content}))


def from_recordings(wanted: Mapping[Recipe, Path]) -> Iterator[Recipe]:
    """Write the files of those arms that a shipped recording has, and yield their recipes."""
    link, left = LabLink(), dict(wanted)
    for settings in ({}, *library.recorded()):
        values = link.require(settings)
        recipes = link.comparison(values).resolved().recipes
        if left.keys() & recipes and (recording := link.recording(values)):
            bundle = recordings.read(recordings.path(recording))
            for k, recipe in enumerate(recipes):
                if recipe in left:
                    write(bundle, k, left.pop(recipe))
                    yield recipe
