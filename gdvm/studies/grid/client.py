"""Studies on a thread, for a program that has other things to do."""

import threading
import traceback
from collections.abc import Callable

from gdvm.errors import InputError, TrainingError
from gdvm.runs.store import Store
from gdvm.studies.executors.local import Local
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.runner import Progress, Runner
from gdvm.studies.grid.study import Study


class _StoppedError(Exception):
    pass


class Errand:
    """Work that can be followed and stopped, one piece at a time."""

    def __init__(self) -> None:
        self._busy, self._stop = threading.Lock(), threading.Event()
        self.progress: Progress | str | None = None
        self.message: str | None = None
        """Why the last piece failed."""

    @property
    def running(self) -> bool:
        return self._busy.locked()

    def stop(self) -> None:
        self._stop.set()
        self.progress = "Stopping"

    def _claim(self, refusal: str) -> None:
        if not self._busy.acquire(blocking=False):
            raise InputError(refusal)
        self._stop.clear()
        self.progress, self.message = None, None

    def _begin(self, work: Callable[[], None]) -> None:
        """After `_claim`."""
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _report(self, progress: Progress | str) -> None:
        self.progress = progress
        if self._stop.is_set():
            raise _StoppedError

    def _run(self, work: Callable[[], None]) -> None:
        try:
            work()
        except _StoppedError:
            pass
        except (InputError, TrainingError) as error:
            self.message = str(error)
        except Exception:
            traceback.print_exc()
            self.message = "The study failed unexpectedly. The terminal has the details."
        finally:
            self._busy.release()


class Host(Errand):
    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self.study: Study | None = None
        self.id: str | None = None
        """Known once the workers have said what they train on."""

    def start(self, study: Study) -> None:
        plan = Plan(study)
        self._claim("Another study is running. Stop it, or wait for its end.")
        self.study, self.id = study, None
        self._begin(lambda: self._carry_out(plan))

    def _carry_out(self, plan: Plan) -> None:
        with Local(self._store) as executor:
            runner = Runner(plan, self._store, executor)
            self.id = runner.id
            runner.run(self._report)
