"""Worker processes that exchange lines of JSON with their parent and cannot outlive it.

They are started as `python -m`, not by multiprocessing, whose spawn method would import the
parent's main module again: Streamlit's, a notebook's or a user's script.
"""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

Message = dict[str, Any]

# Results depend on the number of threads, and workers side by side use the cores better.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


class Worker:
    """The parent's end. `receive` is called on a thread of its own, with None after the exit."""

    def __init__(
        self,
        module: str,
        root: Path,
        receive: Callable[[Self, Message | None], None],
        *args: str,
        env: Mapping[str, str] | None = None,
    ) -> None:
        path = os.pathsep.join(str(Path(entry).resolve()) for entry in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(root), *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": path, **(env or {})},
            # Ctrl+C is for the parent, which then stops its workers.
            process_group=None if sys.platform == "win32" else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.pid = self._process.pid
        threading.Thread(target=self._listen, args=(receive,), daemon=True).start()

    def send(self, message: Message) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # If it has died, `receive` is about to hear of it.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    def _listen(self, receive: Callable[[Self, Message | None], None]) -> None:
        assert self._process.stdout
        with suppress(OSError), self._process:
            for line in self._process.stdout:
                with suppress(json.JSONDecodeError):  # A dying worker may leave half a line.
                    receive(self, json.loads(line))
        receive(self, None)


class Parent:
    """The worker's end. Make it before any slow import, so that the worker can be stopped."""

    def __init__(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        with suppress(psutil.Error):  # The server and a browser on the same cores come first.
            psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
        self._out = os.fdopen(os.dup(1), "wb", buffering=0)
        os.dup2(2, 1)  # Whatever a library prints must not pass for a message.
        # On Windows, a thread that waits on descriptor 0 blocks the loading of libraries.
        self._in = os.fdopen(os.dup(0), "rb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, **message: object) -> None:
        try:
            self._out.write(json.dumps(message).encode() + b"\n")
        except OSError:
            os._exit(0)

    def latest(self, *, wait: bool) -> Message | None:
        """The newest order, if there is one. Each replaces all before it."""
        message = self._inbox.get() if wait else None
        while not self._inbox.empty():
            message = self._inbox.get()
        return message

    def _listen(self) -> None:
        try:
            for line in self._in:
                self._inbox.put(json.loads(line))
        finally:
            os._exit(0)  # The pipe closes however the parent ends, even when it is killed.
