"""Writing a watched arm's frames on a thread of its own, so that the loop need not wait."""

import threading
import warnings
from contextlib import suppress
from queue import Empty, Queue

from gdvm.errors import InputError
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.runs.watched import HEARTBEAT
from gdvm.storage.files import Record, explain
from gdvm.training.frames import Frame

_WAITING = 8  # Frames, after which a slow disk holds up the loop.


class Recorder:
    """Trouble with the store ends the recording with a warning, and never the user's training."""

    def __init__(self, store: Store, arm: Arm) -> None:
        self._store, self._arm = store, arm
        self._queue: Queue[tuple[Frame, threading.Event] | None] = Queue(_WAITING)
        self._trouble = ""
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def has_stopped(self) -> bool:
        return bool(self._trouble)

    def add(self, frame: Frame) -> threading.Event:
        """The event is set once the frame is written."""
        self._queue.put((frame, written := threading.Event()))
        return written

    def finish(self, outcome: Record) -> None:
        self._queue.put(None)
        self._thread.join()
        with suppress(OSError, InputError):  # It was deleted, or else will count as killed.
            arm = self._store.arm(self._arm.id)
            self._store.finish(arm, {"error": self._trouble} if self._trouble else outcome)

    def _work(self) -> None:
        while True:
            try:
                if (order := self._queue.get(timeout=HEARTBEAT)) is None:
                    return
            except Empty:
                self._store.mark_training(self._arm)
                continue
            frame, written = order
            if not self._trouble and (trouble := self._write(frame)):
                self._trouble = trouble
                warnings.warn(
                    f"gdvm.watch has stopped, and training goes on. {trouble}", stacklevel=1
                )
            written.set()

    def _write(self, frame: Frame) -> str:
        """Returns why it could not, if it could not."""
        if not self._store.has_arm(self._arm.id):
            return "Its run was deleted."
        try:
            self._store.add_frame(self._arm, frame)
        except OSError as error:
            return explain(error, self._store.root)
        return ""
