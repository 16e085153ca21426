"""Verdicts as jobs in the worker pool: one runs at a time, in the order of asking."""

import math
import time
from collections.abc import Sequence

from gdvm.data.backbones import client as backbones
from gdvm.errors import TrainingError
from gdvm.runs.shelf import Shelf
from gdvm.studies.executors.local import Local
from gdvm.studies.verdict.verdict_runner import VerdictRunner
from gdvm.workers import worker
from gdvm.workers.background import BackgroundJob
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane

# The backbone's process inherits this one's environment, and needs all its threads.
_LANE = Lane("verdict", idle=0, env={})


def run_verdict(
    name: str, shelf: Shelf, workers: int | None, minutes: float, features_only: bool
) -> None:
    """Compute the backbone's features, then the verdict. This job starts workers of its own.

    The detail of its progress is the splits' scores so far.
    """
    deadline = time.monotonic() + 60 * minutes

    def report(text: str, done: int, total: int, scores: Sequence[str] = ()) -> None:
        worker.report(text, done, total, scores)
        if time.monotonic() > deadline:
            raise TrainingError(
                f"Your turn of {minutes:g} minutes is over. Ask again to go on from here."
            )

    def report_percent(text: str, done: int, total: int) -> None:
        report(f"{text}: {100 * done // total}%" if total else text, done, total)

    backbones.ensure(name, report_percent)
    if not features_only:
        report("Starting PyTorch", 0, 0)
        with Local(shelf.store, workers=workers) as executor:
            runner = VerdictRunner(name, shelf, executor)
            runner.run(lambda text, done, total: report(text, done, total, runner.scores_so_far()))


class VerdictClient(BackgroundJob):
    """One person's latest request for a verdict."""

    def __init__(self, shelf: Shelf, workers: int | None = None) -> None:
        super().__init__(_LANE)
        self._shelf, self._workers = shelf, workers
        self.data: str | None = None

    def ask(self, name: str, *, minutes: float = math.inf, features_only: bool = False) -> None:
        """`minutes` limits the work, not the wait. What was done by then is kept."""
        args = name, self._shelf, self._workers, minutes, features_only
        refusal = "Your last request is still running. Stop it, or wait for its end."
        self._submit(Job(f"{__name__}:run_verdict", args), refusal)
        self.data = name
