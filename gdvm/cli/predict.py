"""`gdvm predict`: classify new inputs with a trained model."""

import argparse
import codecs
import sys
from pathlib import Path

from gdvm.cli import export, inspect
from gdvm.cli.progress import ProgressBar
from gdvm.errors import InputError
from gdvm.runs.store import Store

SUMMARY = "classify new images or rows with a trained model, as CSV"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN", help="a run's id or name, or an exported model's folder or ZIP")
    add("paths", metavar="PATH", nargs="+", type=Path, help="images, a folder, a ZIP or a table")
    add("--variant", help="which of the run's models (default: gdvm)")
    add("--attributes", type=Path, metavar="FILE", help="new zero-shot classes")
    add("--latent", action="store_true", help="add μ and σ of each input")
    add("--out", "-o", type=Path, metavar="FILE", help="default: standard output")
    tables = parser.add_argument_group("tables", "All of this is guessed if not given.")
    inspect.add_table_flags(tables.add_argument)


def run(args: argparse.Namespace) -> int:
    from gdvm.export import saved
    from gdvm.export.client import ExportClient

    store = Store()
    for path in filter(None, [*args.paths, args.attributes]):
        if not path.exists():
            raise InputError(f"There is no file or folder {path}. Check its spelling.")
        if args.out and args.out.exists() and args.out.samefile(path):
            raise InputError(f"--out would overwrite the input {path}. Name another file.")
    located = saved.locate(store, args.run, args.variant)
    if isinstance(located, Path):
        saved.read(located)  # A wrong path is reported without waiting for torch.
    else:
        if not located[1].is_for_study:
            export.complete(store, located[0], [located[1]])
        if reason := saved.why_no_model(store, located[1]):
            raise InputError(reason)
    with (
        ExportClient(store, "prediction") as client,
        inspect.suggesting_flags(),
        ProgressBar() as bar,
    ):
        model = located if isinstance(located, Path) else located[1]
        choices = {name: getattr(args, name) for name in ("header", "decimal", "encoding", "sheet")}
        (answers,), _ = client.predict(
            [model], args.paths, choices, attributes=args.attributes, report=bar.show
        )
    for note in answers.notes:
        prefix = "Warning: " if note in answers.warnings else ""
        print(inspect.printable(prefix + note), file=sys.stderr)  # It may name a file.
    content = answers.csv(latent=args.latent)
    if args.out:
        export.write(args.out, content)
        print(f"Wrote {len(answers.names):,} predictions to {args.out}.", file=sys.stderr)
        return 0
    with inspect.ignoring_closed_pipe():
        sys.stdout.buffer.write(content.removeprefix(codecs.BOM_UTF8))
    return 0
