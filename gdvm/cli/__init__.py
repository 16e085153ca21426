"""The `gdvm` command, a module per subcommand. Slow imports wait until one needs them."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

import gdvm
from gdvm.cli import (
    app,
    export,
    fetch,
    grade,
    inspect,
    predict,
    prepare,
    publish,
    runs,
    study,
    train,
)
from gdvm.console import print_in_utf8
from gdvm.errors import InputError, TrainingError

# Each module has SUMMARY, configure(parser) and run(args), which returns the exit status.
_COMMANDS = {
    "app": app,
    "train": train,
    "study": study,
    "inspect": inspect,
    "runs": runs,
    "predict": predict,
    "export": export,
    "publish": publish,
    "fetch": fetch,
    "prepare": prepare,
    "grade": grade,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _parser() -> argparse.ArgumentParser:
    # Abbreviated flags would stop working as soon as a later flag shared their beginning.
    parser = _Parser(prog="gdvm", description=gdvm.__doc__, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=gdvm.__version__)
    commands = parser.add_subparsers(required=True, metavar=f"{{{','.join(_COMMANDS)}}}")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.SUMMARY, allow_abbrev=False)
        command.set_defaults(command=module.run)
        module.configure(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    print_in_utf8()
    try:
        args = _parser().parse_args(argv)
        return int(args.command(args))
    except (InputError, TrainingError) as error:
        print(f"gdvm: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("\ngdvm: Stopped. The same command goes on from here.", file=sys.stderr)
        return 130
