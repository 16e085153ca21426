"""Asking whether the user's own images go into something that is made to be shared."""

import argparse
import sys

from gdvm.cli.inspect import printable
from gdvm.errors import InputError

ANSWERS = ("include", "omit")


def configure(parser: argparse.ArgumentParser) -> None:
    about = "whether your data's images go in (default: ask)"
    parser.add_argument("--own-images", choices=ANSWERS, help=about)


def are_included(notice: str, answer: str | None) -> bool:
    """Print the notice, and ask at the terminal unless `--own-images` has given the answer."""
    if answer is None and not sys.stdin.isatty():
        raise InputError(f"{notice} Add --own-images include, or --own-images omit.")
    print(printable(notice), file=sys.stderr)
    while answer not in ANSWERS:
        print("Type include or omit: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise InputError("No answer was given, so nothing was written.")
        answer = line.strip().lower()
    print("They are included." if answer == "include" else "They are left out.", file=sys.stderr)
    return answer == "include"
