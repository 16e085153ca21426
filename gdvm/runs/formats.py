"""What each file of the store must hold. docs/storage.md says where the files lie."""

from typing import Any, NotRequired, TypedDict

from gdvm.storage.reader import Format
from gdvm.training.devices import Device
from gdvm.training.frames import Metrics


class RunRecord(TypedDict):
    arms: list[str]
    shelves: NotRequired[bool]


class ArmRecord(TypedDict):
    recipe: dict[str, Any]
    device: Device
    fingerprint: str
    steps: tuple[int, ...]
    version: int
    parent: str | None


class FrameRecord(TypedDict):
    epoch: float
    metrics: Metrics


class OutcomeRecord(TypedDict, total=False):
    test: Metrics
    error: str
    frames: int


class ReferenceRecord(TypedDict):
    name: str
    folded: NotRequired[bool]


class CapRecord(TypedDict):
    mb: float


_RETRAIN = "Train the same settings again to rebuild it."

RUN = Format(RunRecord, _RETRAIN)
ARM = Format(ArmRecord, _RETRAIN)
FRAME = Format(FrameRecord, _RETRAIN, arrays=("mu", "weight", "bias"))
OUTCOME = Format(OutcomeRecord, _RETRAIN)
REFERENCE = Format(ReferenceRecord, "Name the run again.")
CAP = Format(CapRecord, "Set the cap again on the Runs page.")
