"""Running and timing a study in the worker pool, so that the server stays responsive."""

from collections.abc import Callable
from functools import partial

from gdvm.runs.store import Store
from gdvm.storage.files import name_for
from gdvm.studies.executors.local import Local
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.runner import Runner, TimeEstimate
from gdvm.studies.grid.study import Study
from gdvm.workers import worker
from gdvm.workers.background import BackgroundJob
from gdvm.workers.job import Job
from gdvm.workers.pool import JobFuture, Lane


def run_study(store: Store, study: Study) -> None:
    """Run a study. This job starts workers of its own, and its reports carry the study's id."""
    with Local(store) as executor:
        runner = Runner(Plan(study), store, executor)
        report = partial(worker.report, detail=runner.id)
        report("estimating the time")
        runner.run(report)


def time_study(store: Store, study: Study) -> TimeEstimate:
    """The job that times a few steps, and stores nothing."""
    plan = Plan(study)
    with Local(store) as executor:
        return Runner(plan, store, executor).estimate()


class Estimates:
    """How long studies would take here. Each is timed once, in the background."""

    def __init__(self, store: Store) -> None:
        self._store, self._lane = store, Lane("study estimate", idle=0)
        self._asked: dict[str, JobFuture] = {}

    def of(self, study: Study) -> JobFuture:
        """A future of the study's `TimeEstimate`. Any other study being timed is dropped."""
        with self._lane.lock:
            if (name := name_for(study.to_dict())) not in self._asked:
                self._drop(lambda future: not future.done() or bool(future.exception()))
                job = Job(f"{__name__}:time_study", (self._store, study), name)
                self._asked[name] = self._lane.submit(job)
            return self._asked[name]

    def forget(self) -> None:
        """Drop all estimates. Call it when the stored runs change, and with them the time left."""
        with self._lane.lock:
            self._drop(lambda _: True)

    def _drop(self, unwanted: Callable[[JobFuture], bool]) -> None:
        for name in [name for name, future in self._asked.items() if unwanted(future)]:
            self._lane.withdraw(name)
            del self._asked[name]


class StudyClient(BackgroundJob):
    def __init__(self, store: Store) -> None:
        super().__init__(Lane("study", idle=0))
        self._store = store
        self.study: Study | None = None
        self.estimates = Estimates(store)

    @property
    def id(self) -> str | None:
        """The study's id, which is known once the workers have reported their device."""
        name: str | None = self.progress.detail
        return name

    def start(self, study: Study) -> None:
        Plan(study)  # A study that cannot be planned is refused here, at once.
        self.estimates.forget()
        job = Job(f"{__name__}:run_study", (self._store, study))
        self._submit(job, "Another study is running. Stop it, or wait for its end.")
        self.study = study
