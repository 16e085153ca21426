"""A long job that a page starts, follows across its reruns, and can stop."""

from gdvm.errors import InputError
from gdvm.progress import Progress
from gdvm.workers.failure import WithdrawnError
from gdvm.workers.job import Job
from gdvm.workers.pool import JobFuture, Lane


class BackgroundJob:
    """Runs one job at a time. After a job has ended, the properties still describe it."""

    def __init__(self, lane: Lane) -> None:
        self._lane, self._job, self._future = lane, Job(""), JobFuture()
        self._future.set_result(None)

    @property
    def running(self) -> bool:
        return not self._future.done()

    @property
    def progress(self) -> Progress:
        if ahead := self._lane.places.get(self._job.id):
            return Progress(f"Waiting for {ahead} {'others' if ahead > 1 else 'other'}")
        return self._future.progress or Progress("Starting")

    @property
    def message(self) -> str | None:
        """Why the job failed, if it did."""
        error = self._future.exception() if self._future.done() else None
        return None if error is None or isinstance(error, WithdrawnError) else str(error)

    def stop(self) -> None:
        self._lane.withdraw(self._job.id)

    def _submit(self, job: Job, refusal: str) -> None:
        with self._lane.lock:
            if self.running:
                raise InputError(refusal)
            self._job, self._future = job, self._lane.submit(job)
