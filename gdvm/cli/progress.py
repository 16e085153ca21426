"""The progress bar on standard error."""

import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from tqdm import tqdm

_BAR = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
_NO_TOTAL = "{desc} ({elapsed_s:.0f} s)"
_PATIENCE = 2  # Seconds of silence, at most, before the first line in a log.


class ProgressBar(AbstractContextManager["ProgressBar"]):
    """A bar that a terminal erases after the block. In a log it is written every ten seconds.

    In a terminal, its clock goes on even while the work reports nothing.
    """

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._interval = 0.1 if self._is_terminal else 10
        self._bar: tqdm | None = None
        self._ended = threading.Event()
        if self._is_terminal:
            threading.Thread(target=self._count_seconds, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._close_bar()

    def _count_seconds(self) -> None:
        while not self._ended.wait(0.5):
            with tqdm.get_lock():
                if self._bar is not None:
                    self._bar.update(0)

    def _close_bar(self) -> None:
        with tqdm.get_lock():
            if self._bar is not None:
                self._bar.close()

    def show(self, text: str, done: int, total: int) -> None:
        """A `Report` for one piece of work, whose text changes. Quick work shows nothing."""
        if self._bar is None:
            self._bar = self._new(delay=min(self._interval, _PATIENCE))
            self._bar.mininterval = 0  # Until its first line.
        self._bar.set_description_str(text, refresh=False)
        self._bar.total, self._bar.bar_format = total, _BAR if total else _NO_TOTAL
        if self._bar.update(done - self._bar.n):
            self._bar.mininterval = self._interval

    def print_above(self, line: str) -> None:
        """Print a line that stays."""
        tqdm.write(line, file=sys.stderr)

    def show_step(self, text: str, done: int, total: int) -> None:
        """A `Report` in which each text starts a bar. With no total, `done` counts bytes."""
        if self._bar is None or text != self._bar.desc or done < self._bar.n:
            self._close_bar()
            self._bar = self._new(desc=text, initial=done, bar_format="{desc}", unit_scale=True)
        counted = "{desc}: {n_fmt}B" if done else _NO_TOTAL
        self._bar.total = total
        self._bar.bar_format = _BAR + ", {remaining} left" if total else counted
        self._bar.update(done - self._bar.n)
        if done == total:
            self._bar.refresh()

    def _new(self, **options: Any) -> tqdm:
        return tqdm(leave=not self._is_terminal, mininterval=self._interval, miniters=0, **options)


@contextmanager
def waiting_for(text: str) -> Iterator[None]:
    """Count the seconds in a terminal, during work that cannot report its progress."""
    with ProgressBar() as bar:
        bar.show(text, 0, 0)
        yield
