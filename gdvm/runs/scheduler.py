"""Which arms train, on which worker, and how they are getting on."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from gdvm.errors import TrainingError, check_whole
from gdvm.runs.arm import Arm
from gdvm.runs.process import Message, Worker
from gdvm.runs.store import Store
from gdvm.training.devices import Device
from gdvm.training.frames import Metrics

LEASE = 5.0  # Seconds for which asking keeps an arm training.
_ARMS_PER_WORKER = 12  # Bounds a worker's memory; further arms wait.

_KILLED = "The training process stopped unexpectedly, perhaps for lack of memory. Try again."
NO_START = (
    "The training process could not start; the terminal has the details. "
    "Check that `python -c 'import torch'` works."
)


class Status(NamedTuple):
    state: Literal["waiting", "training", "done", "diverged", "failed"]
    """A "failed" arm can be retried. A "diverged" one would only diverge again."""
    frames: int
    step: int = 0
    seconds_left: float | None = None
    message: str | None = None
    test: Metrics | None = None

    @property
    def ended(self) -> bool:
        return self.state not in ("waiting", "training")


@dataclass
class _Slot:
    worker: Worker | None = None
    ready: bool = False
    arms: list[str] = field(default_factory=list)


def default_workers(most: int = 3) -> int:
    """`GDVM_WORKERS`, else one per core up to `most`: by default, the arms of one comparison."""
    if chosen := os.environ.get("GDVM_WORKERS"):
        return check_whole("GDVM_WORKERS", int(chosen) if chosen.isdecimal() else chosen, 1, 256)
    affinity = getattr(os, "sched_getaffinity", None)
    return min(most, len(affinity(0)) if affinity else os.cpu_count() or 1)


class Scheduler:
    """Trains the arms that someone watches, in worker processes. Safe to share among threads."""

    def __init__(self, store: Store, workers: int | None = None) -> None:
        self.store = store
        self._changed = threading.Condition()
        self._listeners: list[Callable[[], None]] = []
        self._viewers: dict[str, tuple[float, Sequence[Arm]]] = {}
        self._failures: dict[str, str] = {}
        self._progress: dict[str, deque[tuple[float, int]]] = {}
        self._devices: tuple[Device, ...] = ()
        self._closed = False
        self._slots = [_Slot() for _ in range(workers or default_workers())]
        with self._changed:
            for slot in self._slots:
                self._start(slot)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._closed = True
            workers = [slot.worker for slot in self._slots if slot.worker]
        for worker in workers:
            worker.stop()

    @property
    def pids(self) -> list[int]:
        with self._changed:
            return [slot.worker.pid for slot in self._slots if slot.worker]

    def devices(self) -> tuple[Device, ...]:
        """What the workers can train on, best first. Waits for the first of them to start."""
        with self._changed:
            if not self._devices and not self.pids:
                self._start(self._slots[0])
            self._changed.wait_for(lambda: self._devices or not self.pids)
            if not self._devices:
                raise TrainingError(NO_START)
            return self._devices

    def watch(self, viewer: str, arms: Sequence[Arm], lease: float = LEASE) -> None:
        """Train these arms in place of the viewer's earlier ones, for `lease` seconds."""
        with self._changed:
            unfinished = [arm for arm in arms if self.store.outcome(arm) is None]
            self._viewers[viewer] = time.monotonic() + lease, unfinished
            self._assign()

    def retry(self, arms: Sequence[Arm]) -> None:
        with self._changed:
            for arm in arms:
                self._failures.pop(arm.id, None)
            self._assign()

    def train(
        self, arms: Sequence[Arm], report: Callable[[list[Status]], None] = lambda _: None
    ) -> list[Status]:
        """Train the arms to their end, calling `report` a few times a second."""
        viewer = f"thread {threading.get_ident()}"
        self.watch(viewer, arms, math.inf)
        try:
            while True:
                statuses = [self.status(arm) for arm in arms]
                report(statuses)
                if all(status.ended for status in statuses):
                    return statuses
                with self._changed:
                    self._changed.wait_for(lambda: not self._viewers[viewer][1], 0.25)
        finally:
            self.watch(viewer, [], 0)

    def status(self, arm: Arm) -> Status:
        outcome = self.store.outcome(arm)
        frames = self.store.frame_count(arm)
        if outcome and "test" in outcome:
            return Status("done", frames, arm.steps[-1], test=outcome["test"])
        if outcome:
            return Status("diverged", frames, message=outcome["error"])
        with self._changed:
            if arm.id in self._failures:
                return Status("failed", frames, message=self._failures[arm.id])
            if not (recent := self._progress.get(arm.id)):
                return Status("waiting", frames)
            (began, first), (now, step) = recent[0], recent[-1]
        left = (arm.steps[-1] - step) * (now - began) / (step - first) if step > first else None
        return Status("training", frames, step, left)

    def subscribe(self, listener: Callable[[], None]) -> None:
        """Have `listener` called, on another thread, whenever an arm may have moved on."""
        self._listeners.append(listener)

    def _start(self, slot: _Slot) -> None:
        slot.worker = Worker("gdvm.runs.training_worker", self.store.root, self._receive)
        slot.ready = False

    def _receive(self, worker: Worker, message: Message | None) -> None:
        with self._changed:
            if self._closed:
                return
            slot = next(slot for slot in self._slots if slot.worker is worker)
            if message is None:
                self._failures |= dict.fromkeys(slot.arms, _KILLED if self._devices else NO_START)
                slot.worker, slot.arms = None, []
                if slot.ready:  # One that never came up is started again only when it is needed.
                    self._start(slot)
            elif "devices" in message:
                self._devices = tuple(Device(*device) for device in message["devices"])
                slot.ready = True
            elif message.get("ended"):
                self._forget(message["arm"], slot)
            elif message["arm"] in slot.arms and "failed" in message:
                self._failures[message["arm"]] = message["failed"]
            elif message["arm"] in slot.arms:
                recent = self._progress.setdefault(message["arm"], deque(maxlen=60))
                recent.append((time.monotonic(), message["step"]))
            self._assign()
            self._changed.notify_all()
        for listener in self._listeners:
            listener()

    def _forget(self, name: str, slot: _Slot) -> None:
        slot.arms = [other for other in slot.arms if other != name]
        for viewer, (until, arms) in self._viewers.items():
            self._viewers[viewer] = until, [arm for arm in arms if arm.id != name]

    def _assign(self) -> None:
        """Spread the watched arms evenly over the workers, moving as few as possible."""
        if self._closed:
            return
        now = time.monotonic()
        self._viewers = {name: held for name, held in self._viewers.items() if held[0] > now}
        wanted = {
            arm.id: arm
            for _, arms in self._viewers.values()
            for arm in arms
            if arm.id not in self._failures
        }
        plan = [[name for name in slot.arms if name in wanted] for slot in self._slots]
        for name, arm in wanted.items():
            # One process owns the GPU: a context per worker would only cost memory.
            share = min(plan, key=len) if arm.device.kind == "cpu" else plan[0]
            if len(share) < _ARMS_PER_WORKER and not any(name in other for other in plan):
                share.append(name)
        idle, busy = min(plan, key=len), max(plan, key=len)
        if not idle and len(busy) > 1 and wanted[busy[-1]].device.kind == "cpu":
            idle.append(busy.pop())
        for slot, share in zip(self._slots, plan, strict=True):
            if share == slot.arms:
                continue
            for name in set(slot.arms) ^ set(share):
                self._progress.pop(name, None)
            if slot.worker is None:
                self._start(slot)
            assert slot.worker
            slot.arms = share
            slot.worker.send({"arms": share})
        for name in self._progress.keys() - wanted.keys():
            del self._progress[name]
