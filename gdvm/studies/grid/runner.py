"""`Runner`: trains a study's open trials on an executor, and resumes where it was stopped."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from gdvm.data import catalogue
from gdvm.progress import Report
from gdvm.runs.arm import Arm, training_version
from gdvm.runs.store import Store
from gdvm.spec.arms import KINDS
from gdvm.storage import files
from gdvm.storage.reader import DamagedError
from gdvm.studies.executors.base import Executor, Message
from gdvm.studies.grid import results, resume, sketches
from gdvm.studies.grid.results import Results, StudyTrial
from gdvm.studies.grid.study import LINEAR, Settings, Study
from gdvm.training.frames import frame_steps
from gdvm.training.recipe import Recipe

_SAVE_EVERY = 1.0  # Seconds. What a kill loses in between is still in the store's arms.

Timings = dict[tuple[object, ...], Message]


class TimeEstimate(NamedTuple):
    done: int
    total: int
    seconds_left: float
    workers: int

    def tell(self, report: Report) -> None:
        left = f"{duration(self.seconds_left)} left" if self.workers else "waiting for a worker"
        report(f"{self.done} of {self.total} runs done, {left}", self.done, self.total)

    def with_others(self, others: Sequence["TimeEstimate"]) -> "TimeEstimate":
        """The estimate for this study and the others, run one after another."""
        return self._replace(
            done=self.done + sum(other.done for other in others),
            total=self.total + sum(other.total for other in others),
            seconds_left=self.seconds_left + sum(other.seconds_left for other in others),
        )


def duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.95 * size:
            return f"about {seconds / size:.0f} {unit}"
    return f"about {max(5, round(seconds / 5) * 5)} seconds"


class TrialSource(Protocol):
    """What the runner needs of a `Plan`, or of a verdict's `Splits`."""

    study: Study

    def epochs(self, cell: Settings) -> list[int]: ...

    def open_trials(self, results: Results) -> Iterator[tuple[StudyTrial, bool]]: ...


class Runner:
    def __init__(
        self,
        plan: TrialSource,
        store: Store,
        executor: Executor,
        folder: Path | None = None,
        earlier: Results | None = None,
        timings: Timings | None = None,
    ) -> None:
        """The results are kept in `folder`; by default, where the Studies page finds them.

        A trial that the `earlier` results have is not trained again. Runners that share
        `timings` time each network only once.
        """
        self._plan, self._store, self._executor = plan, store, executor
        study, data = plan.study, catalogue.load(plan.study.data)
        device = executor.device.for_data(data)
        version = training_version(device, data.task)
        self.id = files.name_for(study.to_dict(), data.fingerprint, device, version)
        self.path = (folder or results.folder(store)) / f"{self.id}.json"
        try:
            self.results = Results.read(self.path)
        except (FileNotFoundError, NotADirectoryError, DamagedError):
            hardware = executor.hardware(device.precision)
            self.results = Results(study, data.task, list(data.classes), device, hardware)
        self.results.version, self.results.fingerprint = version, data.fingerprint
        self.earlier = resume.Earlier(earlier or replace(self.results, trials=[]), self.results)
        self._inputs = math.prod(data.input_shape)
        self._timings = {} if timings is None else timings
        self._orders: dict[str, tuple[str, Message, int]] = {}
        self._submitted: dict[str, StudyTrial] = {}
        self._open: list[tuple[StudyTrial, bool]] = []
        self._replan()
        if earlier and self.earlier.taken:
            used_here = self._open or len(self.results.trials) > self.earlier.taken
            machines = [earlier.hardware] + ([self.results.hardware] if used_here else [])
            self.results.hardware = "; ".join(sorted(set("; ".join(machines).split("; "))))

    def estimate(self) -> TimeEstimate:
        """Time a few steps of each network that is still to train."""
        for trial, _ in sorted(self._open, key=lambda item: -item[0].recipe["n_train"]):
            if trial.cell["variant"] != LINEAR and _timing_key(trial) not in self._timings:
                order = {"do": "time", "recipe": trial.recipe, "device": self.results.device}
                self._executor.submit("time", order)
                if answered := self._executor.answer():
                    self._timings[_timing_key(trial)] = answered[1]
        return self._estimate(1.0)

    def run(
        self,
        report: Report = lambda *_: None,
        copy: Path | None = None,
        others: Sequence[TimeEstimate] = (),
    ) -> Results:
        """`report` is called a few times a second. It may raise, to stop the study.

        The results so far are written to `copy` too, for as long as that is possible.
        The reported progress also counts the `others`, which are studies before or after this one.
        """
        self.estimate()
        began = saved = time.monotonic()
        spent, unsaved = 0.0, True
        try:
            while self._open:
                self._submit()
                if unsaved and (time.monotonic() - saved > _SAVE_EVERY or saved == began):
                    self._save(copy)
                    saved, unsaved = time.monotonic(), False
                if answered := self._executor.answer(patience=0.25):
                    name, answer = answered
                    spent += self._cost(self._submitted[name])
                    self._record(name, answer)
                    self._sketch()
                    unsaved = True
                # The estimate is corrected by how it has held so far.
                in_progress = sum(map(self._cost_done, self._submitted.values()))
                expected = (spent + in_progress) / max(1, self._executor.width)
                estimate = self._estimate((time.monotonic() - began + 10) / (expected + 10))
                estimate.with_others(others).tell(report)
            self._sketch()
            self.results.complete = True
        finally:
            self._save(copy)
        return self.results

    def _sketch(self) -> None:
        """Draw each cell as soon as it can be: a resumed study may not have its arm."""
        so_far = self.results
        for trial in so_far.trials:
            if sketches.is_pictured(so_far.study, trial) and not so_far.sketch(trial.cell):
                so_far.sketches.append(sketches.draw(so_far, trial, self._store))

    def _save(self, copy: Path | None) -> None:
        cells = self.results.study.cells()
        self.results.sketches.sort(key=lambda sketch: cells.index(sketch.cell))
        self.results.trials.sort(key=lambda t: (t.final, repr(t.cell), t.seed, repr(t.choice)))
        with files.writing_to(self._store.root):
            self.results.write(self.path)
        if copy:
            with suppress(OSError):  # The store has them, so training goes on.
                files.write_bytes(copy, self.path.read_bytes())

    def _order(self, trial: StudyTrial) -> tuple[str, Message, int]:
        """The name, order and frame count of a trial. Trials of one name are trained once."""
        if (key := trial.key) not in self._orders:
            order: Message = {"do": "train", "recipe": trial.recipe, "device": self.results.device}
            if trial.cell["variant"] == LINEAR:
                order |= {"do": "linear", "on_test": trial.final} | trial.choice
            frames = len(frame_steps(Recipe.from_dict(trial.recipe)))
            self._orders[key] = files.name_for(order), order, frames
        return self._orders[key]

    def _replan(self) -> None:
        """List what is open, after taking in all that has been trained before."""
        seen = {trial.key for trial, certain in self._open if certain}
        while True:
            self._open = list(self._plan.open_trials(self.results))
            new = [trial for trial, certain in self._open if certain and trial.key not in seen]
            seen |= {trial.key for trial in new}
            known = (self.earlier.take(trial) or self._from_store(trial) for trial in new)
            if not (finished := list(filter(None, known))):
                return
            self.results.trials += finished

    def _from_store(self, trial: StudyTrial) -> StudyTrial | None:
        if trial.cell["variant"] == LINEAR:
            return None
        arm = Arm.plan(Recipe.from_dict(trial.recipe), self._executor.device)
        if (outcome := self._store.outcome(arm)) is None:
            return None
        if trial.final:
            return replace(trial, test=outcome.get("test"), error=outcome.get("error"))
        try:
            frames = [
                self._store.frame(arm, s) for s in arm.steps[1 : self._store.frame_count(arm)]
            ]
        except DamagedError:
            return None
        scores = {round(frame.epoch): frame.metrics for frame in frames}
        return replace(
            trial,
            validation=[(e, scores[e]) for e in self._plan.epochs(trial.cell) if e in scores],
            curve=[(e, metrics[self.results.metrics[0]]) for e, metrics in scores.items()],
            error=outcome.get("error"),
        )

    def _submit(self) -> None:
        """Keep each worker one order ahead, so that cells finish in the order of the table."""
        for trial, certain in self._open:
            name, order, _ = self._order(trial)
            if certain and name not in self._submitted:
                if len(self._submitted) >= 2 * max(1, self._executor.width):
                    continue
                self._executor.submit(name, order)
                self._submitted[name] = trial

    def _record(self, name: str, answer: Message) -> None:
        del self._submitted[name]
        for trial, certain in self._open:
            if not certain or self._order(trial)[0] != name:
                continue
            if "scores" not in answer:
                done = self._from_store(trial)
            elif trial.final:
                done = replace(trial, test=answer["scores"])
            else:
                done = replace(trial, validation=[(0, answer["scores"])])
            self.results.trials += [done] if done else []
        self._replan()

    def _cost(self, trial: StudyTrial) -> float:
        """A trial's seconds, as timed at the start. A linear model's are guessed from its size."""
        if trial.cell["variant"] == LINEAR:
            return 0.02 + float(trial.recipe["n_train"]) * self._inputs / 2e6
        if not (timing := self._timings.get(_timing_key(trial))):
            return 1.0
        recipe, frames = trial.recipe, self._order(trial)[2]
        tested = 0.0 if recipe["stage"] == "search" else timing["test"]
        steps = recipe["epochs"] * -(-recipe["n_train"] // recipe["batch_size"])
        return float(timing["build"] + tested + frames * timing["frame"] + steps * timing["step"])

    def _cost_done(self, trial: StudyTrial) -> float:
        steps = self._executor.steps(self._order(trial)[0])
        return float(steps * self._timings.get(_timing_key(trial), {}).get("step", 0))

    def _estimate(self, slowness: float) -> TimeEstimate:
        costs = {self._order(t)[0]: self._cost(t) - self._cost_done(t) for t, _ in self._open}
        width = self._executor.width
        left = max(sum(costs.values()) / max(1, width), *costs.values(), 0)
        done = {self._order(trial)[0] for trial in self.results.trials}
        return TimeEstimate(len(done), len(done | costs.keys()), left * slowness, width)


def _timing_key(trial: StudyTrial) -> tuple[object, ...]:
    """Trials with the same key take about the same time per full batch."""
    variant = trial.setting("variant")
    method = variant if variant == "vae" or variant not in KINDS else ""  # The rest cost alike.
    return method, *(trial.setting(name) for name in ("network", "batch_size", "augment"))
