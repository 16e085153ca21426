"""A study as a job in the worker pool, for a server that has other things to do."""

from functools import partial

from gdvm.runs.store import Store
from gdvm.studies.executors.local import Local
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.runner import Runner
from gdvm.studies.grid.study import Study
from gdvm.workers import worker
from gdvm.workers.background import BackgroundJob
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane


def run_study(store: Store, study: Study) -> None:
    """The job. It trains in workers of its own, and each report carries the study's id."""
    with Local(store) as executor:
        runner = Runner(Plan(study), store, executor)
        report = partial(worker.report, detail=runner.id)
        report("estimating the time")
        runner.run(report)


class StudyClient(BackgroundJob):
    def __init__(self, store: Store) -> None:
        super().__init__(Lane("study", idle=0))
        self._store = store
        self.study: Study | None = None

    @property
    def id(self) -> str | None:
        """Known once the workers have said what they train on."""
        name: str | None = self.progress.detail
        return name

    def start(self, study: Study) -> None:
        Plan(study)  # A study that cannot be planned is refused here, at once.
        job = Job(f"{__name__}:run_study", (self._store, study))
        self._submit(job, "Another study is running. Stop it, or wait for its end.")
        self.study = study
