"""A study's workers on this machine: one per core, or one per GPU."""

import os
from concurrent.futures import Future
from typing import Any

import psutil

from gdvm.errors import TrainingError
from gdvm.progress import Progress
from gdvm.runs.store import Store
from gdvm.studies.executors.base import Executor, Message
from gdvm.training import devices
from gdvm.workers.failure import KilledError
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane, default_workers

_JOBS = "gdvm.studies.executors.jobs"
_BYTES_PER_WORKER = 2 * 2**30
_KILLED = "A worker stopped twice on the same run, perhaps for lack of memory. Use fewer workers."


class Local(Executor):
    def __init__(self, store: Store, device: str = "auto", workers: int | None = None) -> None:
        super().__init__()
        self._store, self._lane = store, Lane("study training", warm_up=f"{_JOBS}:warm_up")
        try:
            self._surveys = [survey := self._lane.warm_up_result()]
            available = devices.Devices(survey["devices"], survey["faults"])
            self.device = devices.choose(available, device)
            environments = self._environments(survey["gpus"], workers)
            self._lane.add_workers(environments[1:])
            self._width = len(environments)
        except BaseException:
            self._lane.close()
            raise

    def _environments(self, gpus: int, workers: int | None) -> list[dict[str, str]]:
        if self.device.kind == "cuda":  # It has run on one GPU, but not on several.
            visible = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(gpus))))
            cards = visible.split(",")[:gpus]
            return [{"CUDA_VISIBLE_DEVICES": cards[i % gpus]} for i in range(workers or gpus)]
        if self.device.kind == "mps":  # Only one process should own it.
            return [{}]
        fit_in_memory = max(1, psutil.virtual_memory().available // _BYTES_PER_WORKER)
        return [{}] * (workers or default_workers(most=fit_in_memory))

    @property
    def width(self) -> int:
        return self._width

    def steps(self, name: str) -> int:
        return self._lane.progress.get(name, Progress("")).done

    def submit(self, name: str, order: Message, *, is_retry: bool = False) -> None:
        def collect(future: Future[Any]) -> None:
            if not isinstance(error := future.exception(), KilledError):
                self.answers.put((name, error or future.result()))
            elif is_retry:
                self.answers.put((name, TrainingError(_KILLED)))
            else:
                self.submit(name, order, is_retry=True)

        job = Job(f"{_JOBS}:perform", (order, self._store), name)
        self._lane.submit(job).add_done_callback(collect)

    def __exit__(self, *_: object) -> None:
        self._lane.close()
