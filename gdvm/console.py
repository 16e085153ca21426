"""The encoding of what a program prints."""

import io
import sys


def print_in_utf8() -> None:
    """Print in UTF-8, since redirected output on Windows is otherwise cp1252, which has no β."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
