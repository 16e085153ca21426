"""Timing one wait of a user's: in a page, at the command, or in their own script."""

import os
import pty
import subprocess
import sys
import termios
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import Page

from tests.harness.browser import idle
from tests.harness.server import ROOT, Server


class Wait(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Those of all our processes, without the browser's."""
    silence: float | None = None
    """For a command: the longest time in which it wrote nothing to its terminal."""


def _cpu_seconds(process: psutil.Process) -> float:
    """The CPU time of a process and its descendants, those that have ended included."""
    total = 0.0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])
    return total


@dataclass(frozen=True)
class User:
    """Someone with the app open, a terminal on the same store, and inputs of their own."""

    server: Server
    page: Page
    folder: Path
    scale: int
    """1 for the small input, and 10 for the large one."""
    seed: int
    """Each user has another, so that nobody finds their result in the store."""

    def open(self, address: str) -> None:
        self.page.goto(f"{self.server.url}/{address}")
        idle(self.page)

    def in_page(self, act: Callable[[], object]) -> Wait:
        """`act` returns once the result is on the screen."""
        began, cpu_before = time.monotonic(), _cpu_seconds(self.server.process)
        act()
        return Wait(time.monotonic() - began, _cpu_seconds(self.server.process) - cpu_before)

    def command(self, line: str) -> Wait:
        return self._in_terminal("-m", "gdvm", *line.split())

    def script(self, code: str) -> Wait:
        """The wait includes the imports. A script is not expected to show progress."""
        return self._in_terminal("-c", f"import gdvm\n{code}")._replace(silence=None)

    def _in_terminal(self, *arguments: str) -> Wait:
        screen, terminal = pty.openpty()
        termios.tcsetwinsize(terminal, (24, 100))
        settings = {"GDVM_HOME": str(self.server.home), "PYTHONPATH": str(ROOT)}
        cpu_before, moments, output = sum(os.times()[2:4]), [time.monotonic()], b""
        with subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=terminal,
            cwd=self.folder,
            env=os.environ | settings,
        ) as process:
            os.close(terminal)
            # Linux reports the end of a terminal's output as an error.
            with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as lines:
                while written := lines.read(65536):
                    output += written
                    moments.append(time.monotonic())
        if process.returncode:
            raise RuntimeError(f"{arguments} failed:\n{output.decode(errors='replace')[-2000:]}")
        moments.append(time.monotonic())
        silence = max(later - earlier for earlier, later in pairwise(moments))
        return Wait(moments[-1] - moments[0], sum(os.times()[2:4]) - cpu_before, silence)
