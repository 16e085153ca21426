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
from gdvm.runs.store import Store
from gdvm.training.devices import Device
from gdvm.training.frames import Metrics
from gdvm.workers.process import Message, Worker
from gdvm.workers.queue import Line

LEASE = 5.0  # Seconds for which asking keeps an arm training.
_SEATS_PER_WORKER = 4  # With more, a default run would train more slowly than it plays.
_ARMS_PER_WORKER = 12  # Bounds the memory of the worker that takes all GPU arms.
_REPLAN = 0.2  # Seconds between looks at the leases and turns, while nothing else changes.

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
    place: int | None = None
    """For an arm that waits for a worker: its place in the queue, from 1."""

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
        self._listeners: list[Callable[[str], None]] = []
        self._line = Line()
        self._wanted: dict[str, Arm] = {}
        self._places: dict[str, int] = {}
        self._planned = 0.0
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

    def watch(
        self, viewer: str, arms: Sequence[Arm], lease: float = LEASE, owner: str = ""
    ) -> None:
        """Train these arms in place of the viewer's earlier ones, for `lease` seconds.

        Owners take turns, and each has viewers of their own. The nameless one goes first.
        """
        with self._changed:
            unfinished = [
                arm for arm in arms if arm.id in self._wanted or self.store.outcome(arm) is None
            ]
            now = time.monotonic()
            if self._line.ask(owner, viewer, unfinished, now + lease) or self._is_due(now):
                self._assign()

    def watched(self) -> dict[tuple[str, str], list[Arm]]:
        """The arms still to train for each (owner, viewer), in the order of the queue."""
        with self._changed:
            return self._line.requests(time.monotonic())

    def watched_by(self, owner: str) -> dict[str, list[Arm]]:
        with self._changed:
            return self._line.requests_of(owner, time.monotonic())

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
                    self._changed.wait_for(lambda: viewer not in self.watched_by(""), 0.25)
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
                return Status("waiting", frames, place=self._places.get(arm.id))
            (began, first), (now, step) = recent[0], recent[-1]
        left = (arm.steps[-1] - step) * (now - began) / (step - first) if step > first else None
        return Status("training", frames, step, left)

    def subscribe(self, listener: Callable[[], None]) -> None:
        """Have `listener` called, on another thread, whenever an arm has a frame or has ended."""
        self.follow(lambda _: listener())

    def follow(self, listener: Callable[[str], None]) -> None:
        """Like `subscribe`, with the arm's id."""
        self._listeners.append(listener)

    def _start(self, slot: _Slot) -> None:
        slot.worker = Worker("gdvm.runs.training_worker", self.store.root, self._receive)
        slot.ready = False

    def _receive(self, worker: Worker, message: Message | None) -> None:
        with self._changed:
            if self._closed:
                return
            slot = next(slot for slot in self._slots if slot.worker is worker)
            news, routine = [], False
            if message is None:
                self._failures |= dict.fromkeys(slot.arms, _KILLED if self._devices else NO_START)
                news, slot.worker, slot.arms = slot.arms, None, []
                if slot.ready:  # One that never came up is started again only when it is needed.
                    self._start(slot)
            elif "devices" in message:
                self._devices = tuple(Device(*device) for device in message["devices"])
                slot.ready = True
            elif message.get("ended"):
                news = [message["arm"]]
                slot.arms = [other for other in slot.arms if other != message["arm"]]
                self._line.forget(message["arm"])
            elif (name := message["arm"]) in slot.arms and "failed" in message:
                news, self._failures[name] = [name], message["failed"]
            elif name in slot.arms:
                recent = self._progress.setdefault(name, deque(maxlen=60))
                if not recent or message["step"] in self._wanted[name].steps:
                    news = [name]
                recent.append((time.monotonic(), message["step"]))
                routine = True
            if not routine or self._is_due(time.monotonic()):
                self._assign()
                self._changed.notify_all()
        for name in news:
            for listener in self._listeners:
                listener(name)

    def _is_due(self, now: float) -> bool:
        return now - self._planned > _REPLAN

    def _assign(self) -> None:
        """Spread the arms whose turn it is evenly over the workers, moving as few as possible."""
        if self._closed:
            return
        self._planned = now = time.monotonic()
        seats = _SEATS_PER_WORKER * len(self._slots)
        wanted, self._places = self._line.call(now, seats, self._failures)
        self._wanted = wanted
        seated = wanted.keys() - self._places.keys()
        plan = [[name for name in slot.arms if name in seated] for slot in self._slots]
        for name, arm in wanted.items():
            if name in self._places or any(name in share for share in plan):
                continue
            # One process owns the GPU: a context per worker would only cost memory.
            share = min(plan, key=len) if arm.device.kind == "cpu" else plan[0]
            if len(share) < _ARMS_PER_WORKER:
                share.append(name)
            else:
                self._places[name] = 1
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
        for name in self._progress.keys() - seated:
            del self._progress[name]
