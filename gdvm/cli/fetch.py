"""`gdvm fetch`."""

import argparse
import sys
import time

from gdvm.data import catalogue, sources
from gdvm.data.backbones import BACKBONES

SUMMARY = "download data sets and compute their features, or list them"


class _Progress:
    """One line that is rewritten on a terminal; elsewhere, a line every ten seconds."""

    def __init__(self) -> None:
        self._text, self._first, self._began, self._shown = "", 0, 0.0, 0.0
        self._width = 0

    def __call__(self, text: str, done: int, total: int) -> None:
        now, terminal = time.monotonic(), sys.stderr.isatty()
        if text != self._text or done < self._first:
            self._text, self._first, self._began = text, done, now
        elif now - self._shown < (0.1 if terminal else 10) and done != total:
            return
        self._shown = now
        if total:
            text += f": {done * 100 // total}%"
        elif done:
            text += f": {done / 1e6:.1f} MB"
        if self._first < done < total:
            left = (now - self._began) * (total - done) / (done - self._first)
            text += f", {left:.0f} s left" if left < 120 else f", {left / 60:.0f} min left"
        if terminal:
            self._rewrite(text)
        else:
            print(text, file=sys.stderr, flush=True)

    def _rewrite(self, text: str) -> None:
        print(f"\r{text:{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(text)

    def clear(self) -> None:
        if self._width:
            self._rewrite("")


def ensure(name: str) -> None:
    """Get whatever the data set lacks, with progress on standard error."""
    progress = _Progress()
    try:
        catalogue.ensure(name, progress)
    finally:
        progress.clear()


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
    print(f"For features of images, add to a name one of +{', +'.join(BACKBONES)}.")


def run(args: argparse.Namespace) -> int:
    if not args.names:
        _print_catalogue()
    for name in args.names:
        ensure(name)
        data = catalogue.load(name)
        pool, validation, test = (len(split.y) for split in (data.pool, data.validation, data.test))
        print(f"{name} is ready: {pool:,} training, {validation:,} validation, {test:,} test.")
    return 0
