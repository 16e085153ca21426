"""Exports and predictions in the worker pool, for the server and the command, which lack torch."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from gdvm.export.answers import Answers, Predicted
from gdvm.export.figure_options import USUAL, FigureOptions
from gdvm.progress import Report
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store
from gdvm.workers.job import Job
from gdvm.workers.pool import IDLE, Lane


class ExportClient(AbstractContextManager["ExportClient"]):
    """Calls block, and threads take turns. `gdvm.export.jobs` describes the arguments."""

    def __init__(self, store: Store, name: str = "export") -> None:
        self._store, self._lane = store, Lane(name, idle=IDLE)

    def __exit__(self, *_: object) -> None:
        self._lane.close()

    def export(
        self,
        run: Run,
        arm: Arm,
        file: str,
        name: str = "",
        *,
        own_images: bool = False,
        options: FigureOptions = USUAL,
        report: Report = lambda *_: None,
    ) -> tuple[bytes, str]:
        job = self._job("make", run, arm, file, name, own_images, options)
        content, remark = self._lane.run(job, report)
        return content, remark

    def activity(self) -> str:
        """What the worker is doing, for whoever waits for it."""
        with self._lane.lock:
            return next((progress.text for progress in self._lane.progress.values()), "Starting")

    def predict(
        self,
        models: Sequence[Arm | Path],
        source: Sequence[Path] | Mapping[str, bytes],
        choices: Mapping[str, object] | None = None,
        *,
        student_limits: bool = False,
        attributes: Path | Mapping[str, bytes] | None = None,
        report: Report = lambda *_: None,
    ) -> Predicted:
        job = self._job("predict", models, source, choices or {}, student_limits, attributes)
        predicted: Predicted = self._lane.run(job, report)
        return predicted

    def answer(self, arms: Sequence[Arm], x: NDArray[Any]) -> list[Answers]:
        answers: list[Answers] = self._lane.run(self._job("answer", arms, x))
        return answers

    def warm(self) -> None:
        """Have the worker import torch, without waiting for it."""
        self._lane.submit(Job("gdvm.export.jobs:warm_up"))

    def _job(self, function: str, *args: object) -> Job:
        return Job(f"gdvm.export.jobs:{function}", (self._store, *args))
