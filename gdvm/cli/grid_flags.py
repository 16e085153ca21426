"""The flags by which a teacher chooses the lessons, the data and the grid to train beforehand."""

import argparse
from typing import TYPE_CHECKING, Any

from gdvm.cli import inspect
from gdvm.errors import InputError, check_choice
from gdvm.spec.arm_spec import OFFERED_RIVALS
from gdvm.spec.recipe import SETTINGS

if TYPE_CHECKING:
    from gdvm.lessons.grid import Grid
    from gdvm.lessons.lesson import Lesson

_RIVALS = {title.lower().replace(" ", "_"): title for title in OFFERED_RIVALS}
_NUMBERS = {"betas": "beta", "dimensions": "latent_dim", "sizes": "n_train"}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the grid", "Lists have commas, as in 1,2,8.").add_argument
    add("--quick", action="store_true", help="a small grid, and the first four lessons")
    add("--lessons", metavar="LIST", help="names or numbers, or none (default: all)")
    add(
        "--data",
        action="append",
        help="for the Lab: a folder, a ZIP, a table or a catalogue name; repeat it for several",
    )
    add(
        "--betas", metavar="LIST", help="at the first dimension (default: every stop of the slider)"
    )
    add("--dimensions", metavar="LIST", help="default: 1,2,8,64")
    add("--sizes", metavar="LIST", help="training sizes besides the usual one (default: 100,300)")
    add("--rivals", metavar="LIST", help=f"some of {', '.join(_RIVALS)}, or none (default: all)")
    add("--full", action="store_true", help="every β, dimension and rival at every size")
    inspect.add_reading_flags(parser, backbone=True)


def _items(text: str, flag: str) -> list[str]:
    if not (items := [item.strip() for item in text.split(",") if item.strip()]):
        raise InputError(f"--{flag} is empty. List some with commas between them, or write none.")
    return [] if items == ["none"] else list(dict.fromkeys(items))


def _lessons(args: argparse.Namespace) -> list["Lesson"]:
    from gdvm.lessons import library
    from gdvm.lessons.grid import QUICK_LESSONS

    loaded = library.load()
    if args.lessons is not None:
        chosen = (loaded.find(name) for name in _items(args.lessons, "lessons"))
        return list({lesson.name: lesson for lesson in chosen}.values())
    if loaded.faults:
        raise InputError(" ".join([*loaded.faults.values(), "Or name the others with --lessons."]))
    return list(loaded.lessons.values())[: QUICK_LESSONS if args.quick else None]


def chosen(args: argparse.Namespace) -> "Grid":
    """The grid that the flags describe. `--data` reads and stores files, as in `gdvm train`."""
    from gdvm.lessons.grid import QUICK, Grid

    given: dict[str, Any] = {"lessons": _lessons(args), "full": args.full}
    for flag, name in _NUMBERS.items():
        if (text := getattr(args, flag)) is not None:
            given[flag] = [SETTINGS[name].parse(f"--{flag}", item) for item in _items(text, flag)]
    if given.get("dimensions") == []:
        raise InputError("--dimensions needs at least one number, such as 2.")
    if args.rivals is not None:
        names = (name.lower().replace("-", "_") for name in _items(args.rivals, "rivals"))
        given["rivals"] = [_RIVALS[check_choice("--rivals", name, _RIVALS)] for name in names]
    names = (inspect.catalogue_name(text, args) for text in args.data or Grid.data)
    grid = Grid(list(dict.fromkeys(names)), **(QUICK if args.quick else {}) | given)
    for size in {*given.get("sizes", ())} - {choice.values["n_train"] for choice in grid.lab}:
        raise InputError(
            f"--sizes has {size}, which is more examples than the data has, or fewer than its "
            "classes. Leave it out."
        )
    return grid
