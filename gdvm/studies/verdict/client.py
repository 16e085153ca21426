"""Where people ask for verdicts: one is worked on at a time, in the order of asking."""

import math
import threading
import time
from collections.abc import Callable

from gdvm.data import catalogue
from gdvm.data.backbones import client as apart
from gdvm.errors import TrainingError
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.studies.executors.local import Local
from gdvm.studies.grid.client import Errand
from gdvm.studies.grid.runner import Progress
from gdvm.studies.verdict.verdict_runner import VerdictRunner


class Ticket(Errand):
    """One person's place in the line."""

    def __init__(self, shelf: Shelf, line: list["Ticket"], workers: int | None) -> None:
        super().__init__()
        self._shelf, self._line, self._workers = shelf, line, workers
        self.data: str | None = None

    def ask(self, name: str, *, minutes: float = math.inf, features_only: bool = False) -> None:
        """`minutes` limits the work, not the wait. What was done by then is kept."""
        self._claim("Your last request is still running. Stop it, or wait for its end.")
        self.data = name
        self._line.append(self)
        self._begin(lambda: self._in_turn(name, minutes, features_only))

    def _in_turn(self, name: str, minutes: float, features_only: bool) -> None:
        try:
            while ahead := self._line.index(self):
                self._report(f"Waiting for {ahead} other{'s' * (ahead > 1)}")
                time.sleep(0.25)
            report = self._within(minutes)
            if not catalogue.is_present(name):
                apart.ensure(name, lambda text, done, total: report(_share(text, done, total)))
            if not features_only:
                report("Starting PyTorch")
                with Local(self._shelf.store, workers=self._workers) as executor:
                    VerdictRunner(name, self._shelf, executor).run(report)
        finally:
            self._line.remove(self)

    def _within(self, minutes: float) -> Callable[[Progress | str], None]:
        deadline = time.monotonic() + 60 * minutes

        def report(progress: Progress | str) -> None:
            self._report(progress)
            if time.monotonic() > deadline:
                raise TrainingError(
                    f"Your turn of {minutes:g} minutes is over. Ask again to go on from here."
                )

        return report


def _share(text: str, done: int, total: int) -> str:
    return f"{text}: {100 * done // total}%" if total else text


class Counter:
    def __init__(self, store: Store, workers: int | None = None) -> None:
        self._store, self._workers, self._lock = store, workers, threading.Lock()
        self._line: list[Ticket] = []
        self._tickets: dict[str, Ticket] = {}

    def ticket(self, owner: str) -> Ticket:
        with self._lock:
            if owner not in self._tickets:
                self._tickets[owner] = Ticket(Shelf(self._store, owner), self._line, self._workers)
            return self._tickets[owner]
