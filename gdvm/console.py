"""The encoding of what a program prints."""

import io
import sys


def print_in_utf8() -> None:
    """Redirected output on Windows is cp1252 otherwise, which has no β."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
