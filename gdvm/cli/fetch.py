"""`gdvm fetch`: download data sets and compute their backbone features, or list them."""

import argparse

from gdvm.cli.progress import ProgressBar
from gdvm.data import catalogue, sources
from gdvm.data.backbones import BACKBONES

SUMMARY = "download data sets and compute their features, or list them"


def ensure(name: str) -> None:
    """Download or compute whatever the data set lacks, with progress on standard error."""
    with ProgressBar() as bar:
        catalogue.ensure(name, bar.show_step)


def configure(parser: argparse.ArgumentParser) -> None:
    about = "a data set, or BASE+BACKBONE; with none, list them"
    parser.add_argument("names", nargs="*", metavar="NAME", help=about)


def _state(name: str) -> str:
    base = catalogue.CATALOGUE.get(name)
    if base and not base.source:
        return "bundled"
    if not (base and base.source and (missing := base.source.missing())):
        return "present"
    return "to download" if all(file.url for file in missing) else "to add by hand"


def _print_catalogue() -> None:
    names = list(catalogue.CATALOGUE)
    names += filter(catalogue.is_present, [f"{a}+{b}" for a in names for b in BACKBONES])
    rows = [("name", "state", "data set"), *((n, _state(n), catalogue.title(n)) for n in names)]
    width = max(map(len, names))
    for name, state, title in rows:
        print(f"{name:{width}}  {state:14}  {title}")
    print(f"\nFiles are looked for in {', then '.join(map(str, sources.roots()))}.")
    print(f"For features of images, add to a name one of +{', +'.join(BACKBONES)},")
    print("or +OWNER/MODEL for an image model on the Hugging Face hub.")


def run(args: argparse.Namespace) -> int:
    if not args.names:
        _print_catalogue()
    for name in args.names:
        ensure(name)
        data = catalogue.load(name)
        pool, validation, test = (len(split.y) for split in (data.pool, data.validation, data.test))
        print(f"{name} is ready: {pool:,} training, {validation:,} validation, {test:,} test.")
    return 0
