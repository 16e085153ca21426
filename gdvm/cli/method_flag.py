"""The flag that names the file of a user's own methods."""

import argparse
from pathlib import Path


def add_method(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="run this Python file, and offer its subclasses of gdvm.Method as kinds of arm",
    )
