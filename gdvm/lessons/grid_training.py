"""Training a grid's arms into the store, on all the scheduler's workers."""

import math
import time
from collections.abc import Iterable
from uuid import uuid4

from gdvm.errors import TrainingError
from gdvm.progress import Report
from gdvm.runs.arm import Arm, Run
from gdvm.runs.scheduler import Scheduler
from gdvm.storage.files import writing_to
from gdvm.training import devices
from gdvm.training.comparison import Comparison
from gdvm.workers.pool import default_workers
from gdvm.workers.queue import Priority

_POLL_SECONDS = 0.25


def all_cores() -> int:
    """How many workers a command that trains a grid should start."""
    return default_workers(16)


def plan(
    scheduler: Scheduler, comparisons: Iterable[Comparison], device: str = "auto"
) -> list[Run]:
    """The runs that the app would make of these comparisons here. Nothing is stored."""
    available = scheduler.devices()
    return [
        Run.plan(comparison, devices.choose(available, device, comparison))
        for comparison in comparisons
    ]


def train(
    scheduler: Scheduler, arms: Iterable[Arm], report: Report, priority: Priority = Priority.NORMAL
) -> int:
    """Train the unfinished arms in order, and return how many there were.

    It goes on from where an earlier call stopped, and `report` may raise to stop it. An arm that
    diverges has ended. If one fails, the others are trained, and then a TrainingError says why.
    """
    store, viewer, wanted = scheduler.store, f"grid {uuid4().hex}", dict.fromkeys(arms)
    waiting = [arm for arm in wanted if store.outcome(arm) is None]
    count, failure = len(waiting), None
    scheduler.retry(waiting)
    # Only a few are asked for at once: polling hundreds would take CPU time from training.
    running: list[Arm] = []
    try:
        while waiting or running:
            while waiting and len(running) < 2 * all_cores():
                with writing_to(store.root):
                    running.append(store.record(waiting.pop(0)))
            scheduler.request(viewer, running, math.inf, priority=priority)
            report("Training", len(wanted) - len(waiting) - len(running), len(wanted))
            time.sleep(_POLL_SECONDS)
            statuses = {arm: scheduler.status(arm) for arm in running}
            running = [arm for arm, status in statuses.items() if not status.ended]
            failed = (status.message for status in statuses.values() if status.state == "failed")
            failure = failure or next(failed, None)
    finally:
        scheduler.request(viewer, [], 0)
    if failure:
        raise TrainingError(failure)
    report("Training", len(wanted), len(wanted))
    return count
