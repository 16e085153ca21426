"""A site's file for each probe of an arm. The browser fetches it only when its pane is opened."""

from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict

from gdvm.publish.folder import DATA, writing
from gdvm.runs import probes
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.training.frames import Metrics
from gdvm.training.recipe import Recipe
from gdvm.views import replay
from gdvm.views.probes import encoded


class ProbeRequest(NamedTuple):
    recipe: Recipe
    name: str
    with_arrays: bool
    """False if its arrays would show a teacher's own images, which were not to be published."""


class _Record(TypedDict):
    values: Metrics


class _ProbeFile(TypedDict):
    record: NotRequired[_Record]
    """An arm that diverged has none."""


_FORMAT = Format(_ProbeFile, "Publish again.", version=replay.FORMAT)


def name(arm: Arm, request: ProbeRequest, rounding: str) -> str:
    identity = probes.key(arm, request.name), request.with_arrays, rounding, replay.FORMAT
    return f"probe-{files.name_for(*identity)}.{DATA}"


def read(path: Path) -> Metrics | None:
    """The file's numbers, or None if it is absent or damaged and so has to be made."""
    if (content := _FORMAT.find(path)) is None:
        return None
    return content["record"]["values"] if "record" in content else {}


def write(store: Store, arm: Arm, request: ProbeRequest, path: Path) -> None:
    """Write the file of a probe that has been run, unless the arm diverged."""
    result = probes.read(store, arm, request.name)
    content = encoded(store, arm, result) if result else {}
    if not request.with_arrays:
        content["arrays"] = {}
    with writing(path.parent):
        files.write_bytes(path, replay.compressed({"format": replay.FORMAT, **content}))
