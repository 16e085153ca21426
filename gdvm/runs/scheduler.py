"""Which arms train in the worker pool, and how they are getting on."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from gdvm.progress import Progress
from gdvm.runs.arm import Arm
from gdvm.runs.status import Status, stored_status
from gdvm.runs.store import Store
from gdvm.training.devices import Devices
from gdvm.workers.job import Job
from gdvm.workers.pool import LEASE, Lane, default_workers
from gdvm.workers.queue import Priority

_JOBS = "gdvm.runs.training_job"
_SLOTS_PER_WORKER = 4  # With more, a default run would train more slowly than it plays.
_PREVIEW_FRAMES = 4


def preview_step(arm: Arm) -> int:
    """By this step the arm has shown a few frames of motion, at the β that was chosen last."""
    steered_at = max((step for step, _ in arm.recipe.beta_events), default=0)
    return max([step for step in arm.steps if step > steered_at][:_PREVIEW_FRAMES], default=0)


def _arm(job: Job) -> Arm:
    arm: Arm = job.args[1]
    return arm


class Scheduler(AbstractContextManager["Scheduler"]):
    """Trains the arms that someone asks for, in warm workers. Safe to share among threads."""

    def __init__(self, store: Store, workers: int | None = None) -> None:
        self.store, self.workers = store, workers or default_workers()
        self.lane = Lane(
            "training",
            self.workers,
            slots=_SLOTS_PER_WORKER,
            preview_slots=_SLOTS_PER_WORKER - 1,  # A worker finishes one student's arm at a time.
            warm_up=f"{_JOBS}:warm_up",
        )
        self.lane.keep_warm()

    def __exit__(self, *_: object) -> None:
        self.lane.close()

    def devices(self) -> Devices:
        """What the workers can train on, best first. Waits for the first of them to start."""
        devices: Devices = self.lane.warm_up_result()
        return devices

    def request(
        self,
        viewer: str,
        arms: Sequence[Arm],
        lease: float = LEASE,
        owner: str = "",
        priority: Priority = Priority.NORMAL,
    ) -> None:
        """Train these arms in place of the viewer's earlier ones, as in `Lane.request`."""
        with self.lane.lock:
            jobs = [
                self.lane.wanted.get(arm.id) or self._job(arm)
                for arm in arms
                if not arm.is_watched
                if arm.id in self.lane.wanted or self.store.outcome(arm) is None
            ]
            self.lane.request(viewer, jobs, lease, owner, priority)

    def _job(self, arm: Arm) -> Job:
        on_gpu = arm.device.kind != "cpu"
        return Job(f"{_JOBS}:train", (self.store, arm), arm.id, on_gpu, preview_step(arm))

    def requested(self) -> dict[tuple[str, str], list[Arm]]:
        """The arms still to train for each (owner, viewer), in the order of the queue."""
        with self.lane.lock:
            requests = self.lane.queue.requests(time.monotonic())
        return {who: list(map(_arm, jobs)) for who, jobs in requests.items()}

    def requested_by(self, owner: str) -> dict[str, list[Arm]]:
        with self.lane.lock:
            requests = self.lane.queue.requests_of(owner, time.monotonic())
        return {viewer: list(map(_arm, jobs)) for viewer, jobs in requests.items()}

    def has_turn(self, arm: Arm) -> bool:
        """Whether the arm's turn has come, or it has a place among the normal jobs."""
        return arm.id in self.lane.wanted

    def retry(self, arms: Sequence[Arm]) -> None:
        self.lane.retry(arm.id for arm in arms)

    def train(
        self, arms: Sequence[Arm], report: Callable[[list[Status]], None] = lambda _: None
    ) -> list[Status]:
        """Train the arms to their end, calling `report` a few times a second."""
        viewer = f"thread {threading.get_ident()}"
        self.request(viewer, arms, math.inf)
        try:
            while True:
                statuses = [self.status(arm) for arm in arms]
                report(statuses)
                if all(status.ended for status in statuses):
                    return statuses
                with self.lane.lock:
                    self.lane.lock.wait_for(lambda: viewer not in self.requested_by(""), 0.25)
        finally:
            self.request(viewer, [], 0)

    def status(self, arm: Arm) -> Status:
        if (stored := stored_status(self.store, arm)).ended:
            return stored
        frames = stored.frames
        with self.lane.lock:
            if message := self.lane.failures.get(arm.id):
                return Status("failed", frames, message=message)
            if progress := self.lane.progress.get(arm.id):
                return Status("training", frames, progress.done, progress.detail)
            return Status("waiting", frames, place=self.lane.places.get(arm.id))

    def follow(self, listener: Callable[[str], None]) -> None:
        """Tell `listener` an arm's id, on another thread, when it starts, has a frame or ends."""

        def hear(job: Job, progress: Progress | None) -> None:
            # An arm's first report has no estimate of the time left.
            if not progress or progress.detail is None or progress.done in _arm(job).steps:
                listener(job.id)

        self.lane.listeners.append(hear)
