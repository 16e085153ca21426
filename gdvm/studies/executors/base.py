"""What the runner needs of whatever carries out its orders."""

import queue
from abc import abstractmethod
from contextlib import AbstractContextManager
from typing import Any

from gdvm.errors import TrainingError
from gdvm.training.devices import Device

Message = dict[str, Any]
"""An order or its answer; `gdvm.studies.executors.jobs` lists them."""


class Executor(AbstractContextManager["Executor"]):
    """Leaving its block drops whatever is in hand."""

    device: Device
    _surveys: list[Message]

    def __init__(self) -> None:
        self.answers: queue.SimpleQueue[tuple[str, Message | BaseException]] = queue.SimpleQueue()

    def hardware(self, precision: str) -> str:
        """In words, for the record. The precision depends on the data too."""
        kind = self.device.kind
        kinds = {f"{s['names'][kind]}, {precision}, PyTorch {s['torch']}" for s in self._surveys}
        return "; ".join(sorted(kinds))

    def answer(self, patience: float | None = None) -> tuple[str, Message] | None:
        """The next name and answer, or None if there is none within `patience` seconds."""
        try:
            name, answer = self.answers.get(timeout=patience)
        except queue.Empty:
            return None
        if isinstance(answer, BaseException):
            raise TrainingError(f"{answer} The finished runs are kept.")
        return name, answer

    def steps(self, name: str) -> int:
        """How far an arm in hand has come, or 0 where that is not known."""
        return 0

    @property
    @abstractmethod
    def width(self) -> int:
        """How many orders are carried out at once."""

    @abstractmethod
    def submit(self, name: str, order: Message) -> None:
        """Its answer will come through `answers`, by this name. By then, an arm is in the store."""
