"""`--method`, the flag that names a file of the user's own methods."""

import argparse
from pathlib import Path

from gdvm.cli.progress import waiting_for
from gdvm.training.own import client


def add(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="run this Python file, and offer its subclasses of gdvm.Method as kinds of arm",
    )


def load(args: argparse.Namespace) -> None:
    for path in args.method:
        with waiting_for(f"Loading {path}"):
            client.load_file(path)
