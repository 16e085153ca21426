"""A worker process that computes projections into the cache, one at a time.

Orders are {"jobs": [{"key", "arm", "step", "settings"}, …]}. It reports {"key", "progress",
"draft"},
then {"key", "ended"} or {"key", "failed"}.
"""

import sys
import traceback
from pathlib import Path

import numpy as np

from gdvm.analysis.diagnosis import is_collapsed
from gdvm.analysis.embeddings import embed
from gdvm.analysis.projection import Settings, project
from gdvm.analysis.separation import Floats
from gdvm.errors import InputError
from gdvm.runs.store import Store
from gdvm.storage.files import explain
from gdvm.workers.process import Message, Parent


class _WithdrawnError(Exception):
    """Nobody wants the projection in hand any more."""


class _NoPandas:
    """scikit-learn imports pandas if it can, which would cost each worker 70 MB for nothing."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


class _Desk:
    def __init__(self, parent: Parent, store: Store) -> None:
        self._parent, self._store = parent, store
        self._jobs: list[Message] = []

    def work(self) -> None:
        self._take_orders(wait=not self._jobs)
        if not self._jobs:
            return
        job = self._jobs[0]
        try:
            self._compute(job)
            self._parent.send(key=job["key"], ended=True)
        except _WithdrawnError:
            return
        except InputError as error:
            self._parent.send(key=job["key"], failed=str(error))
        except OSError as error:
            self._parent.send(key=job["key"], failed=explain(error, self._store.root))
        except Exception:
            traceback.print_exc()
            self._parent.send(key=job["key"], failed="The projection failed. Try other settings.")
        self._jobs = [other for other in self._jobs if other != job]

    def _take_orders(self, *, wait: bool) -> None:
        if order := self._parent.latest(wait=wait):
            self._jobs = order["jobs"]

    def _compute(self, job: Message) -> None:
        def report(progress: float, draft: Floats | None) -> None:
            self._take_orders(wait=False)
            if job not in self._jobs:
                raise _WithdrawnError
            xy = None if draft is None else draft.ravel().tolist()
            self._parent.send(key=job["key"], progress=progress, draft=xy)

        if self._store.projections.get(job["key"]):
            return
        arm = self._store.arm(job["arm"])
        frame, untrained = self._store.frame(arm, job["step"]), self._store.frame(arm, 0)
        settings, collapsed = (
            Settings(**job["settings"]),
            is_collapsed(frame.metrics, untrained.metrics),
        )
        kind, xy, note = project(frame.mu, settings, embed, report, collapsed=collapsed)
        self._store.projections.put(job["key"], {"xy": xy}, {"kind": kind, "note": note})


def main(store: Store, method: str) -> None:
    sys.meta_path.insert(0, _NoPandas())
    desk = _Desk(Parent(), store)
    # Import and compile now, before the first request.
    few = np.random.default_rng(0).normal(size=(20, 3))
    embed(few, Settings(method, neighbours=2), lambda *_: None)
    while True:
        desk.work()


if __name__ == "__main__":
    main(Store(Path(sys.argv[1])), sys.argv[2])
