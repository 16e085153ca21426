"""A study's workers on this machine: one per core, or one per GPU."""

import os
import threading
from collections import deque
from dataclasses import dataclass

import psutil

from gdvm.errors import TrainingError
from gdvm.runs.scheduler import NO_START, default_workers
from gdvm.runs.store import Store
from gdvm.studies.executors.base import Executor
from gdvm.training import devices
from gdvm.workers.process import Message, Worker

_BYTES_PER_WORKER = 2 * 2**30
_KILLED = "A worker stopped twice on the same run, perhaps for lack of memory. Use fewer workers."


@dataclass
class _Slot:
    env: dict[str, str]
    worker: Worker | None = None
    task: tuple[str, Message] | None = None


class Local(Executor):
    def __init__(self, store: Store, device: str = "auto", workers: int | None = None) -> None:
        super().__init__()
        self._store, self._lock = store, threading.Lock()
        self._waiting: deque[tuple[str, Message]] = deque()
        self._retried: set[str] = set()
        self._slots = [_Slot({})]
        try:
            self.submit("survey", {"do": "survey"})
            if "failed" in (survey := self.answers.get()[1]):
                raise TrainingError(NO_START)
            self.device = devices.choose([devices.Device(*d) for d in survey["devices"]], device)
            self._surveys = [survey]
            self._slots += map(_Slot, self._environments(survey["gpus"], workers)[1:])
        except BaseException:
            self.close()
            raise

    def _environments(self, gpus: int, workers: int | None) -> list[dict[str, str]]:
        if self.device.kind == "cuda":  # It has run on one GPU, but not on several.
            visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(gpus))))
            cards = visible.split(",")[:gpus]
            return [{"CUDA_VISIBLE_DEVICES": cards[i % gpus]} for i in range(workers or gpus)]
        if self.device.kind == "mps":  # Only one process should own it.
            return [{}]
        room = max(1, psutil.virtual_memory().available // _BYTES_PER_WORKER)
        return [{}] * (workers or default_workers(most=room))

    @property
    def width(self) -> int:
        return len(self._slots)

    def submit(self, name: str, order: Message) -> None:
        with self._lock:
            self._waiting.append((name, order))
            self._assign()

    def close(self) -> None:
        with self._lock:
            slots, self._slots = self._slots, []
        for slot in slots:
            if slot.worker:
                slot.worker.stop()

    def _assign(self) -> None:
        for slot in self._slots:
            if self._waiting and not slot.task:
                slot.task = self._waiting.popleft()
                if slot.worker is None:
                    module, root = "gdvm.studies.worker", self._store.root
                    slot.worker = Worker(module, root, self._receive, env=slot.env)
                slot.worker.send(slot.task[1])

    def _receive(self, worker: Worker, message: Message | None) -> None:
        with self._lock:
            slot = next((slot for slot in self._slots if slot.worker is worker), None)
            if slot and message is None:
                slot.worker = None
            if not slot or not slot.task:
                return
            name = slot.task[0]
            if message and "step" in message:
                self.steps[name] = message["step"]
                return
            if message is None and name not in self._retried:
                self._retried.add(name)
                self._waiting.appendleft(slot.task)
            else:
                self.answers.put((name, message["answer"] if message else {"failed": _KILLED}))
            slot.task = None
            self._assign()
