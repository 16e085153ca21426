"""Writing a watched arm's frames on a thread of its own, so that the loop need not wait."""

import math
import threading
from contextlib import suppress
from queue import Empty, Queue

from gdvm.errors import InputError
from gdvm.runs import disk_cap
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.runs.watched import HEARTBEAT
from gdvm.storage.files import Record, explain
from gdvm.training.frames import Frame

_MOST_QUEUED = 8  # With more frames than this unwritten, a slow disk holds up the loop.
_PAST_THE_CAP = (
    "The stored runs have passed their cap, and watched runs are never evicted. Call frame() less "
    "often, or delete runs or raise the cap on the Runs page."
)


class FrameWriter:
    """Writes queued frames. If the store fails, it stops, and the user's training goes on."""

    def __init__(self, store: Store, arm: Arm) -> None:
        self._store, self._arm = store, arm
        self._queue: Queue[tuple[Frame, threading.Event] | None] = Queue(_MOST_QUEUED)
        self._failure = ""
        self.warnings: list[str] = []
        """Warnings for the loop's thread to give. One that raised here would stall the writer."""
        self._room = math.inf
        """The bytes that still fit under the cap on runs."""
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    @property
    def has_stopped(self) -> bool:
        return bool(self._failure)

    def add(self, frame: Frame) -> threading.Event:
        """Queue a frame. The event that is returned is set once the frame is written."""
        self._queue.put((frame, written := threading.Event()))
        return written

    def finish(self, outcome: Record) -> None:
        self._queue.put(None)
        self._thread.join()
        with suppress(OSError, InputError):  # It was deleted, or else will count as killed.
            arm = self._store.arm(self._arm.id)
            self._store.finish(arm, {"error": self._failure} if self._failure else outcome)

    def _work(self) -> None:
        with suppress(OSError, InputError):
            used = sum(disk_cap.bytes_by_arm(self._store).values())
            self._room = disk_cap.cap_mb(self._store) * disk_cap.MB - used
        while True:
            try:
                if (queued := self._queue.get(timeout=HEARTBEAT)) is None:
                    return
            except Empty:
                self._store.mark_training(self._arm)
                continue
            frame, written = queued
            if not self._failure and (failure := self._write(frame)):
                self._failure = failure
                self.warnings.append(f"gdvm.watch has stopped, and training goes on. {failure}")
            written.set()

    def _write(self, frame: Frame) -> str:
        """Write a frame. Returns the reason if that fails, or else an empty string."""
        if not self._store.has_arm(self._arm.id):
            return "Its run was deleted."
        try:
            self._room -= self._store.add_frame(self._arm, frame)
        except OSError as error:
            return explain(error, self._store.root)
        if self._room < 0:
            self._room = math.inf
            self.warnings.append(_PAST_THE_CAP)
        return ""
