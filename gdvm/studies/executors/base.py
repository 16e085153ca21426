"""`Executor`: the interface through which a study's runner sends work to its workers."""

import queue
from abc import abstractmethod
from contextlib import AbstractContextManager
from typing import Any

from gdvm.errors import TrainingError
from gdvm.training.devices import Device

Message = dict[str, Any]
"""An order or its answer; `gdvm.studies.executors.jobs` lists them."""


class Executor(AbstractContextManager["Executor"]):
    """Carries out orders in workers. Leaving its `with` block cancels the unfinished ones."""

    device: Device
    _surveys: list[Message]

    def __init__(self) -> None:
        self.answers: queue.SimpleQueue[tuple[str, Message | BaseException]] = queue.SimpleQueue()

    def hardware(self, precision: str) -> str:
        """The workers' hardware in words. `precision` is given, as it depends on the data too."""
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
        """How many steps an arm in training has taken, or 0 if that is not known."""
        return 0

    @property
    @abstractmethod
    def width(self) -> int:
        """How many orders are carried out at once."""

    @abstractmethod
    def submit(self, name: str, order: Message) -> None:
        """Start an order. Its answer arrives in `answers` under `name`, once any arm is stored."""
