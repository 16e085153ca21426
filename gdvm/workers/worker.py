"""What runs in a worker process: the jobs that it is sent, in turns.

The parent sends (jobs to start, ids to drop). The worker sends (event, job id, value): "ready"
with the result of its warm-up, "progress" with a `Progress`, "done" with a job's result, "failed"
with its error, and "idle" once it has had no job for a while.
"""

import gc
import math
import time
from collections.abc import Generator
from inspect import isgenerator
from pkgutil import resolve_name
from typing import Any

from gdvm.progress import Progress
from gdvm.spec import own_methods
from gdvm.workers.failure import WithdrawnError, for_the_user
from gdvm.workers.job import Job
from gdvm.workers.process import Parent

_Turns = Generator[None, None, Any]


def _turns(job: Job) -> _Turns:
    own_methods.add(*job.methods)
    result = resolve_name(job.function)(*job.args)
    return (yield from result) if isgenerator(result) else result


class _Worker:
    def __init__(self, name: str) -> None:
        self.parent, self._name = Parent(), name
        self._jobs: dict[str, _Turns] = {}
        self._current: tuple[str, _Turns] | None = None

    def work(self, idle: float) -> None:
        while True:
            self._read_messages()
            if math.isfinite(idle):
                # A message that only drops the job that has just ended must not end the wait.
                until = time.monotonic() + idle
                while not self._jobs and (left := until - time.monotonic()) > 0:
                    self._read_messages(wait=left)
                if not self._jobs:
                    self.parent.send("idle", "", None)
            while not self._jobs:
                self._read_messages(wait=None)
            self._take_turn()

    def report(self, progress: Progress) -> None:
        if self._current:
            name, turns = self._current
            self._read_messages()
            if self._jobs.get(name) is not turns:
                raise WithdrawnError
            self.parent.send("progress", name, progress)

    def _read_messages(self, wait: float | None = 0) -> None:
        for started, dropped in self.parent.messages(wait):
            for name in dropped:
                self._jobs.pop(name, None)
            # New jobs go first, so that a change shows at once.
            self._jobs = {job.id: _turns(job) for job in started} | self._jobs

    def _take_turn(self) -> None:
        name, turns = self._current = next(iter(self._jobs.items()))
        has_ended = True
        try:
            next(turns)
            has_ended = False
        except StopIteration as end:
            self.parent.send("done", name, end.value)
        except WithdrawnError:
            pass
        except Exception as error:
            self.parent.send("failed", name, for_the_user(error, self._name))
        self._current = None
        if self._jobs.get(name) is turns:
            del self._jobs[name]
            if not has_ended:
                self._jobs[name] = turns


_this_worker: _Worker | None = None


def report(text: str, done: int = 0, total: int = 0, detail: object = None) -> None:
    """Report a job's progress. Raises if it is withdrawn, and does nothing outside a worker."""
    if _this_worker:
        _this_worker.report(Progress(text, done, total, detail))


def main(name: str, warm_up: str, idle: str) -> None:
    global _this_worker
    _this_worker = worker = _Worker(name)
    warm_up_result = resolve_name(warm_up)() if warm_up else None
    gc.freeze()  # A full collection over the libraries' objects would stall a job for a moment.
    worker.parent.send("ready", "", warm_up_result)
    worker.work(float(idle))
