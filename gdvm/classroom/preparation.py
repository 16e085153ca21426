"""Training a grid before class, so that students who choose its settings wait for nothing."""

import math
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gdvm.errors import InputError, TrainingError
from gdvm.lessons import grid_training
from gdvm.lessons.grid import Grid
from gdvm.progress import Progress, Report
from gdvm.runs import disk_cap, live_projections, prepared
from gdvm.runs.arm import Arm
from gdvm.runs.disk_cap import MB
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.storage.files import writing_to
from gdvm.workers.failure import WithdrawnError, for_the_user
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane
from gdvm.workers.queue import Priority

_MAPPING = "Computing the live t-SNE"
_POLL_SECONDS = 0.25


class PreparedArms(NamedTuple):
    """How many arms were asked for and how many are trained, with their size in bytes."""

    asked: int
    trained: int
    size: int

    @classmethod
    def of(cls, store: Store) -> "PreparedArms":
        names, trained = prepared.arm_ids(store), 0
        for name in names:
            with suppress(OSError, InputError):
                trained += store.outcome(store.arm(name)) is not None
        sizes = disk_cap.bytes_by_arm(store)
        return cls(len(names), trained, sum(sizes.get(name, 0) for name in names))

    def __str__(self) -> str:
        if not self.asked:
            return "Nothing is prepared."
        return f"Networks prepared: {self.trained} of {self.asked}, in {self.size / MB:,.0f} MB."


def _check_disk_cap(store: Store, arms: Sequence[Arm]) -> None:
    """Prepared arms are never evicted, so they alone must not pass the cap."""
    sizes = disk_cap.bytes_by_arm(store)
    needed = {name: sizes.get(name, 0) for name in prepared.arm_ids(store)}
    for arm in arms:
        needed[arm.id] = (
            sizes.get(arm.id, 0) if store.outcome(arm) else disk_cap.expected_bytes(arm)
        )
    if (megabytes := sum(needed.values()) / MB) > (cap := disk_cap.cap_mb(store)):
        where = f"in {disk_cap.VARIABLE}" if disk_cap.cap_is_fixed() else "on the Runs page"
        raise InputError(
            f"The prepared networks would take up to {math.ceil(megabytes):,} MB, and the cap on "
            f"runs is {cap:,g} MB. Raise the cap {where}, or prepare a smaller grid."
        )


def _map(store: Store, arms: Sequence[Arm], workers: int, report: Report) -> None:
    """The live t-SNE, which the Lab shows above two dimensions, takes as long as the training."""
    jobs = [
        Job("gdvm.runs.live_projection_job:prepare", (store, arm))
        for arm in filter(live_projections.is_needed, arms)
        if not prepared.projections(store).get(live_projections.key(arm, "tsne"))
    ]
    ended: set[str] = set()
    with Lane("t-SNE", workers) as lane:
        lane.listeners.append(lambda job, _: ended.add(job.id))
        lane.request("projections", jobs, math.inf, priority=Priority.IDLE)
        while len(ended) < len(jobs):
            lane.request("poll", [])  # Nothing else tells the pool when others' leases lapse.
            report(_MAPPING, len(ended), len(jobs))
            time.sleep(_POLL_SECONDS)
        if failure := next(iter(lane.failures.values()), None):
            raise TrainingError(failure)
    if jobs:
        report(_MAPPING, len(jobs), len(jobs))


def prepare(scheduler: Scheduler, grid: Grid, report: Report) -> tuple[int, int]:
    """Train the grid. Returns how many comparisons it has, and how many arms had to be trained.

    It records no run, so no list and no wall shows them. It works only while the pool has nothing
    else to do, and goes on from where an earlier call stopped.
    """
    store = scheduler.store
    report("Listing the settings", 0, 0)
    runs = grid_training.plan(scheduler, grid.comparisons())
    arms = list(dict.fromkeys(arm for run in runs for arm in run.arms))
    _check_disk_cap(store, arms)
    with writing_to(store.root):
        prepared.add(store, arms)
    trained = grid_training.train(scheduler, arms, report, Priority.IDLE)
    _map(store, arms, scheduler.workers, report)
    return len(runs), trained


class Preparation:
    """Runs `prepare` on a thread of the server. A page can start it, follow it and stop it."""

    def __init__(self) -> None:
        self.progress: Progress | None = None
        """The progress is None while no preparation runs."""
        self.failure: str | None = None
        self._stopped, self._lock = threading.Event(), threading.Lock()

    def start(self, scheduler: Scheduler, grid: Grid) -> None:
        """Start preparing, unless a preparation is running already."""
        with self._lock:
            if self.progress is None:
                self.progress, self.failure = Progress("Starting"), None
                self._stopped.clear()
                threading.Thread(target=self._run, args=(scheduler, grid), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _report(self, text: str, done: int, total: int) -> None:
        if self._stopped.is_set():
            raise WithdrawnError
        self.progress = Progress(text, done, total)

    def _run(self, scheduler: Scheduler, grid: Grid) -> None:
        try:
            prepare(scheduler, grid, self._report)
        except WithdrawnError:
            pass
        except Exception as error:
            self.failure = str(for_the_user(error, "preparing"))
        finally:
            self.progress = None
