"""The pool: all worker processes of this program, in lanes, and which job runs on which."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gdvm.errors import TrainingError, check_whole
from gdvm.progress import Progress, Report
from gdvm.workers.failure import GPUError, KilledError, WithdrawnError
from gdvm.workers.job import Job
from gdvm.workers.process import Child
from gdvm.workers.queue import JobQueue, Priority

LEASE = 5.0  # Seconds for which a page's request keeps its jobs running.
IDLE = 600.0  # Seconds after which a worker that is seldom needed gives its memory back.
_JOBS_PER_WORKER = 12  # Bounds the memory of the worker that takes all GPU jobs.
_REPLAN = 0.2  # Seconds between checks of the leases and turns, while nothing else changes.

# Results depend on the number of threads, and workers side by side use the cores better.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


def default_workers(most: int = 3) -> int:
    """The number of workers: `GDVM_WORKERS`, or else one for each core, up to `most`."""
    if chosen := os.environ.get("GDVM_WORKERS"):
        return check_whole("GDVM_WORKERS", int(chosen) if chosen.isdecimal() else chosen, 1, 256)
    affinity = getattr(os, "sched_getaffinity", None)
    return min(most, len(affinity(0)) if affinity else os.cpu_count() or 1)


def may_work_ahead() -> bool:
    """Whether work may be done before anyone asks for it, which `GDVM_WARM_UP=0` forbids."""
    return os.environ.get("GDVM_WARM_UP") != "0"


class JobFuture(Future[Any]):
    progress: Progress | None = None


class Pool:
    """Plans all lanes together, since they share the cores. Its one lock guards them all."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.lanes: list[Lane] = []
        self._planned = 0.0

    def plan(self, *, only_if_due: bool = False) -> None:
        now = time.monotonic()
        if only_if_due and now - self._planned < _REPLAN:
            return
        self._planned = now
        priorities = {
            priority
            for lane in self.lanes
            for priority in lane.queue.priorities(now, lane.failures)
        }
        for lane in self.lanes:
            lane.assign(now, min(priorities, default=Priority.NORMAL))
        self.changed.notify_all()


POOL = Pool()


@dataclass
class _Worker:
    """One worker of a lane. Its process is replaced if it dies."""

    env: Mapping[str, str]
    child: Child | None = None
    ready: bool = False
    jobs: list[str] = field(default_factory=list)


class Lane(AbstractContextManager["Lane"]):
    """The workers that run one kind of job, and so import its libraries once. Thread-safe.

    A worker starts when it is first given a job, calls `warm_up` (named like a job's function),
    holds about `slots` jobs at once, and is stopped after `idle` seconds without one.
    `JobQueue.schedule` explains how `preview_slots` of those slots are used.
    """

    def __init__(
        self,
        name: str,
        workers: int = 1,
        *,
        slots: int = 1,
        preview_slots: int = 0,
        warm_up: str = "",
        idle: float = math.inf,
        env: Mapping[str, str] = ONE_THREAD,
    ) -> None:
        self._name, self._slots, self._arguments = name, slots, (name, warm_up, str(idle))
        self._preview_slots = preview_slots
        self._workers = [_Worker(env) for _ in range(workers)]
        self._stays_warm = False
        self._priority = Priority.NORMAL
        self._warm_up_results: list[Any] = []
        self._futures: dict[str, JobFuture] = {}
        self.listeners: list[Callable[[Job, Progress | None], None]] = []
        """Called on another thread with each report of a job, and with None at its end."""
        self.lock = POOL.changed
        """Hold it to use `queue`, or to read several of the attributes below at one moment."""
        self.queue = JobQueue()
        self.wanted: dict[str, Job] = {}
        self.places: dict[str, int] = {}
        """The place in the queue, from 1, of each normal job that waits for a worker."""
        self.progress: dict[str, Progress] = {}
        """The last report of each job that a worker has begun."""
        self.failures: dict[str, str] = {}
        """Why a requested job failed. It does not run again until it is retried."""
        with self.lock:
            POOL.lanes.append(self)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Kill the workers, and drop their jobs."""
        with self.lock:
            if self not in POOL.lanes:
                return
            POOL.lanes.remove(self)
            children = [self._kill(worker) for worker in self._workers if worker.child]
            self._workers = []
            for name in list(self._futures):
                self.withdraw(name)
            POOL.plan()
        for child in children:
            child.process.wait()

    @property
    def pids(self) -> list[int]:
        with self.lock:
            return [worker.child.process.pid for worker in self._workers if worker.child]

    def add_workers(self, environments: Iterable[Mapping[str, str]]) -> None:
        with self.lock:
            self._workers += [_Worker({**ONE_THREAD, **env}) for env in environments]

    def keep_warm(self) -> None:
        """Start the workers ahead of need, and replace any that is killed."""
        with self.lock:
            self._stays_warm = True
            for worker in self._workers:
                self._child(worker)

    def warm_up_result(self) -> Any:
        """What `warm_up` returned. Waits for the first worker to have run it."""
        with self.lock:
            if not self._warm_up_results and self._workers and not self.pids:
                self._child(self._workers[0])
            self.lock.wait_for(lambda: self._warm_up_results or not self.pids)
            if not self._warm_up_results:
                raise self._exit_error()
            return self._warm_up_results[0]

    def request(
        self,
        viewer: str,
        jobs: Sequence[Job],
        lease: float = LEASE,
        owner: str = "",
        priority: Priority = Priority.NORMAL,
    ) -> None:
        """Run these jobs in place of the viewer's earlier ones, for `lease` seconds.

        Owners take turns, and each has viewers of their own. The host's jobs, whose owner is "",
        run before students' jobs.
        """
        with self.lock:
            now = time.monotonic()
            # One more viewer of a run changes nothing, and a plan's cost grows with the viewers.
            only_joins = (
                priority == self._priority == Priority.NORMAL
                and all(job.id in self.wanted and job.id not in self.places for job in jobs)
                and viewer not in self.queue.requests_of(owner, now)
                and bool(jobs)
            )
            is_new = self.queue.ask(owner, viewer, jobs, now + lease, priority)
            POOL.plan(only_if_due=only_joins or not is_new)

    def retry(self, names: Iterable[str]) -> None:
        with self.lock:
            if failed := self.failures.keys() & set(names):
                self.failures = {k: why for k, why in self.failures.items() if k not in failed}
                POOL.plan()

    def submit(self, job: Job) -> JobFuture:
        """Run the job once, after those submitted before it."""
        with self.lock:
            future = self._futures[job.id] = JobFuture()
            self.request(job.id, [job], math.inf)
            return future

    def withdraw(self, name: str) -> None:
        """Stop a submitted job at once, by killing its worker if it has one."""
        with self.lock:
            if future := self._futures.pop(name, None):
                for worker in self._workers:
                    if name in worker.jobs:
                        self._kill(worker)
                self.request(name, [])
                future.set_exception(WithdrawnError())

    def run(self, job: Job, report: Report = lambda *_: None) -> Any:
        """Submit the job, and return its result or raise its failure."""
        future = self.submit(job)
        try:
            while not wait([future], 0.25).done:
                text, done, total, _ = future.progress or Progress("Starting")
                report(text, done, total)
        finally:
            self.withdraw(job.id)
        return future.result()

    def assign(self, now: float, priority: Priority) -> None:
        """Spread the jobs whose turn it is evenly over the workers, moving as few as possible."""
        self._priority, is_on_screen = priority, priority == Priority.NORMAL
        # Jobs that are on no screen need not move in step. One at a time, the first ends sooner.
        per_worker = (self._slots, self._preview_slots) if is_on_screen else (1, 0)
        slots, preview_slots = (count * len(self._workers) for count in per_worker)
        wanted, places = self.queue.schedule(now, slots, self.failures, priority, preview_slots)
        if not is_on_screen:
            wanted, places = {name: job for name, job in wanted.items() if name not in places}, {}
        running = wanted.keys() - places.keys()
        plan = [[name for name in worker.jobs if name in running] for worker in self._workers]
        for name, job in wanted.items():
            if name in places or any(name in job_ids for job_ids in plan):
                continue
            # One process owns the GPU: a context per worker would only cost memory.
            job_ids = plan[0] if job.on_gpu else min(plan, key=len)
            if len(job_ids) < _JOBS_PER_WORKER:
                job_ids.append(name)
            else:
                places[name] = 1
        idle, busy = min(plan, key=len), max(plan, key=len)
        if not idle and len(busy) > 1 and not wanted[busy[-1]].on_gpu:
            idle.append(busy.pop())
        continuing: set[str] = set()
        for worker, job_ids in zip(self._workers, plan, strict=True):
            continuing |= set(job_ids) & set(worker.jobs)
            if job_ids != worker.jobs:
                started = [wanted[name] for name in job_ids if name not in worker.jobs]
                self._child(worker).send(
                    (started, [name for name in worker.jobs if name not in job_ids])
                )
                worker.jobs = job_ids
        self.wanted, self.places = wanted, places
        self.progress = {name: self.progress[name] for name in continuing & self.progress.keys()}

    def _child(self, worker: _Worker) -> Child:
        if worker.child is None:
            worker.child, worker.ready = Child(self._arguments, worker.env, self._receive), False
        return worker.child

    def _kill(self, worker: _Worker) -> Child:
        child = self._child(worker)
        child.process.kill()
        worker.child, worker.jobs = None, []
        return child

    def _exit_error(self) -> TrainingError:
        if self._warm_up_results:
            return KilledError(
                f"The {self._name} process stopped unexpectedly, perhaps for lack of memory. "
                "Try again."
            )
        return TrainingError(
            f"The {self._name} process could not start; the terminal has the details. "
            "Check that PyTorch and the other packages are installed whole."
        )

    def _receive(self, child: Child, message: tuple[str, str, Any]) -> None:
        event, name, value = message
        needs_plan = event != "progress"
        calls: list[Callable[[], None]] = []
        with self.lock:
            if not (
                worker := next((worker for worker in self._workers if worker.child is child), None)
            ):
                return
            if event == "ready":
                self._warm_up_results, worker.ready = [value], True
            elif event == "idle" and not worker.jobs:
                self._kill(worker)
            elif event == "exit":
                calls = [
                    call for lost in worker.jobs for call in self._end(lost, self._exit_error())
                ]
                worker.child, worker.jobs = None, []
                if worker.ready and self._stays_warm:  # One that never started would fail again.
                    self._child(worker)
            elif event == "progress" and name in worker.jobs:
                self.progress[name] = value
                if 0 < self.wanted[name].preview <= value.done and name not in self.queue.previewed:
                    self.queue.previewed.add(name)
                    needs_plan = True
                if name in self._futures:
                    self._futures[name].progress = value
                calls = [partial(listener, self.wanted[name], value) for listener in self.listeners]
            elif event == "done":
                calls = self._end(name, None, value)
            elif event == "failed" and name in worker.jobs:
                calls = self._end(name, value)
            if isinstance(value, GPUError):  # The next plan gives its other jobs to a new process.
                self._kill(worker)
            POOL.plan(only_if_due=not needs_plan)
        for call in calls:
            call()

    def _end(
        self, name: str, error: Exception | None, result: object = None
    ) -> list[Callable[[], None]]:
        """Record the job's end. Returns the calls that announce it, to be made without the lock."""
        future, job = self._futures.pop(name, None), self.wanted.get(name)
        if error and not future:
            self.failures[name] = str(error)
        else:
            self.queue.forget(name)
        if future and error:
            return [partial(future.set_exception, error)]
        if future:
            return [partial(future.set_result, result)]
        return [partial(listener, job, None) for listener in self.listeners if job]
