"""What each file of the store must hold. docs/storage.md says where the files lie."""

from typing import Any, NotRequired, TypedDict

from gdvm.storage import migrations
from gdvm.storage.reader import Format
from gdvm.training.devices import Device
from gdvm.training.frames import Metrics


class RunRecord(TypedDict):
    arms: list[str]
    shelves: bool


class ArmRecord(TypedDict):
    recipe: dict[str, Any]
    device: Device
    fingerprint: str
    steps: tuple[int, ...]
    version: int
    parent: str | None


class WatchedRecord(TypedDict):
    title: str
    module: str
    layer: str
    latent_dim: int
    noise: bool
    frames_per_epoch: int
    data: str
    fingerprint: str


class PointsRecord(TypedDict):
    classes: tuple[str, ...]
    total: int | None
    """How many held-out examples the points were taken from, if that is known."""
    has_scores: bool


class FrameRecord(TypedDict):
    epoch: float
    metrics: Metrics


class OutcomeRecord(TypedDict, total=False):
    test: Metrics
    error: str
    frames: int


class ReferenceRecord(TypedDict):
    name: str
    folded: bool
    kept: NotRequired[bool]


class CapRecord(TypedDict):
    mb: float


def _check_watched(record: WatchedRecord) -> None:
    if min(record["latent_dim"], record["frames_per_epoch"]) < 1:
        raise ValueError("latent_dim and frames_per_epoch must be at least 1")


_RETRAIN = "Train the same settings again to rebuild it."
_REWATCH = "Delete the run on the Runs page, and watch your loop again."

RUN = Format(RunRecord, _RETRAIN, migrate=migrations.run)
ARM = Format(ArmRecord, _RETRAIN)
FRAME = Format(FrameRecord, _RETRAIN, arrays=("mu", "weight", "bias"))
WATCHED = Format(WatchedRecord, _REWATCH, _check_watched)
POINTS = Format(
    PointsRecord, _REWATCH, arrays=("x", "y"), version=2, migrate=migrations.watched_points
)
WATCHED_FRAME = Format(FrameRecord, _REWATCH, arrays=(*FRAME.arrays, "outputs"))
OUTCOME = Format(OutcomeRecord, _RETRAIN)
REFERENCE = Format(ReferenceRecord, "Name the run again.", migrate=migrations.shelf_reference)
CAP = Format(CapRecord, "Set the cap again on the Runs page.")
