"""`gdvm publish`: write the Lab and the lessons as a static site."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from gdvm.cli import grid_flags, own_images
from gdvm.cli.inspect import printable
from gdvm.cli.progress import ProgressBar
from gdvm.data import catalogue, own
from gdvm.runs.store import Store
from gdvm.training import devices

if TYPE_CHECKING:
    from gdvm.publish.site import Site

SUMMARY = "write the Lab and the lessons as a static site"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="FOLDER", type=Path, help="a new or empty folder, or an earlier site")
    add("--title", default="GDVM Lab", help="the course's name (default: %(default)s)")
    own_images.configure(parser)
    about = "whether the landscape's cells can be opened (default: unless the grid is chosen)"
    add("--landscape-runs", choices=own_images.ANSWERS, help=about)
    add("--device", choices=("auto", *devices.NAMES), default="auto", help="default: the best")
    grid_flags.configure(parser)


def _print_note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _includes_own_images(site: "Site", answer: str | None) -> bool:
    """Tell the teacher what of theirs goes into the site, and ask about their data's images."""
    if site.pictures:
        _print_note(
            f"The lessons' pictures go into the site: {', '.join(p.name for p in site.pictures)}."
        )
    for name in filter(own.is_own, site.data):
        # With two columns, the inputs are drawn beside the latent space.
        inputs = " and values" if catalogue.load(name).input_shape == (2,) else ""
        _print_note(
            f"The site will show the name of {catalogue.title(name)}, the names of its classes, "
            f"and the labels{inputs} of its held-out examples."
        )
    if not (titles := " and ".join(map(catalogue.title, site.own_images))):
        return False
    notice = (
        f"The site can also hold small pictures of the held-out examples of {titles}. "
        "Anyone who can open the site could then see and copy them."
    )
    return own_images.are_included(notice, answer)


def _includes_landscape_runs(args: argparse.Namespace) -> bool:
    """A landscape's runs take about as long as the default grid, so a chosen grid omits them."""
    if args.landscape_runs:
        return bool(args.landscape_runs == "include")
    return not any([args.quick, args.betas, args.dimensions, args.sizes, args.rivals])


def run(args: argparse.Namespace) -> int:
    from gdvm.publish.site import Site  # Its Markdown and MathML libraries are slow to import.
    from gdvm.studies.landscape.results import SHIPPED_DATA

    folder, grid = args.folder.expanduser(), grid_flags.chosen(args)
    landscapes = grid.data if args.data else SHIPPED_DATA
    site = Site(folder, grid, Store(), landscapes if _includes_landscape_runs(args) else ())
    for note in site.lacks:
        _print_note(note)
    with_images = _includes_own_images(site, args.own_images)
    with ProgressBar() as bar:
        size = site.build(args.title, bar.show_step, own_images=with_images, device=args.device)
    print(f"The site is in {folder} ({size / 1e6:.1f} MB). Copy that folder to any web server.")
    print(f'To look at it first: python -m http.server --bind 127.0.0.1 --directory "{folder}"')
    return 0
