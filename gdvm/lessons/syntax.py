"""Python's parser, safe to use while other pages run on other threads.

Some releases of Python, 3.11.7 among them, keep one count of depth for all the syntax trees that
are being built. A garbage collection can let another thread build one in between, as NumPy does for
each array that it loads, and `ast.parse` then raises a SystemError.
"""

import ast
import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.Lock()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    with _lock:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_collecting:
                gc.enable()


def module(text: str) -> ast.Module:
    with _uninterrupted():
        return ast.parse(text)


def expression(text: str) -> ast.expr:
    with _uninterrupted():
        return ast.parse(text, mode="eval").body
