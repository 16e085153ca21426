"""A child process that exchanges messages with its parent through pipes, and cannot outlive it.

It is started as `python -m`, because multiprocessing's spawn method would import the parent's
main module again: Streamlit's, a notebook's or a user's script. Messages are pickled, which is
safe because nobody else can write to the pipes.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import psutil

_BELOW_NORMAL = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
_lowers_priority = threading.Event()


@contextmanager
def low_priority() -> Iterator[None]:
    """Start children at a low priority, so that the app's server and a browser go first."""
    _lowers_priority.set()
    try:
        yield
    finally:
        _lowers_priority.clear()


class Child:
    """The parent's end of the pipes. A thread calls `receive` with each message, then "exit"."""

    def __init__(
        self, args: Sequence[str], env: Mapping[str, str], receive: Callable[["Child", Any], None]
    ) -> None:
        # Under `streamlit run app.py` the package need not be installed.
        path = os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gdvm.workers", *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": path, **env},
            # Ctrl+C is for the parent, which then stops its workers.
            process_group=None if sys.platform == "win32" else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        if _lowers_priority.is_set():
            with suppress(psutil.Error):
                psutil.Process(self.process.pid).nice(_BELOW_NORMAL)
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._write, daemon=True).start()
        threading.Thread(target=self._read, args=(receive,), daemon=True).start()

    def send(self, message: object) -> None:
        """Queue a message. This never waits, even if the child is busy."""
        self._outbox.put(pickle.dumps(message))

    def _write(self) -> None:
        assert self.process.stdin
        with suppress(OSError, ValueError):  # If the child has died, `_read` reports that.
            while message := self._outbox.get():
                pickle.dump(message, self.process.stdin)
                self.process.stdin.flush()

    def _read(self, receive: Callable[["Child", Any], None]) -> None:
        assert self.process.stdout
        try:
            # A dying child may leave half a message.
            with suppress(OSError, EOFError, pickle.UnpicklingError), self.process:
                while True:
                    receive(self, pickle.load(self.process.stdout))
        finally:
            self._outbox.put(b"")
            receive(self, ("exit", "", None))


class Parent:
    """The child's end of the pipes. Make it before any slow import, so that it can be stopped."""

    def __init__(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # Whatever a library prints must not pass for a message.
        # On Windows, a thread that waits on descriptor 0 blocks the loading of libraries.
        self._in = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._inbox: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, *message: object) -> None:
        try:
            self._out.write(pickle.dumps(message))
            self._out.flush()
        except OSError:
            os._exit(0)

    def messages(self, wait: float | None = 0) -> Iterator[Any]:
        """The messages that have arrived. It waits up to `wait` seconds for the first."""
        # Unpickling imports modules, so it is done here and not on the reading thread.
        with suppress(Empty):
            yield pickle.loads(self._inbox.get(timeout=wait))
        while not self._inbox.empty():
            yield pickle.loads(self._inbox.get())

    def _read(self) -> None:
        try:
            while True:
                self._inbox.put(pickle.load(self._in))
        finally:
            os._exit(0)  # The pipe closes however the parent ends, even when it is killed.
