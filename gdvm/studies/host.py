"""One study at a time, on a thread, for a program that has other things to do."""

import threading
import traceback

from gdvm.errors import InputError, TrainingError
from gdvm.runs.store import Store
from gdvm.studies.local import Local
from gdvm.studies.plan import Plan
from gdvm.studies.runner import Progress, Runner
from gdvm.studies.study import Study


class _StoppedError(Exception):
    pass


class Host:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._busy, self._stop = threading.Lock(), threading.Event()
        self.study: Study | None = None
        self.id: str | None = None
        """Known once the workers have said what they train on."""
        self.progress: Progress | None = None
        self.message: str | None = None

    @property
    def running(self) -> bool:
        return self._busy.locked()

    def start(self, study: Study) -> None:
        plan = Plan(study)
        if not self._busy.acquire(blocking=False):
            raise InputError("Another study is running. Stop it, or wait for its end.")
        self._stop.clear()
        self.study, self.id, self.progress, self.message = study, None, None, None
        threading.Thread(target=self._run, args=(plan,), daemon=True).start()

    def stop(self) -> None:
        self._stop.set()

    def _report(self, progress: Progress) -> None:
        self.progress = progress
        if self._stop.is_set():
            raise _StoppedError

    def _run(self, plan: Plan) -> None:
        try:
            with Local(self._store) as executor:
                runner = Runner(plan, self._store, executor)
                self.id = runner.id
                runner.run(self._report)
        except _StoppedError:
            pass
        except (InputError, TrainingError) as error:
            self.message = str(error)
        except Exception:
            traceback.print_exc()
            self.message = "The study failed unexpectedly. The terminal has the details."
        finally:
            self._busy.release()
