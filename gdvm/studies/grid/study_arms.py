"""A study's arms. Each is kept as text, in the syntax of `--arm`, which names its rows.

The text has the exact version of a user's own method, so changed code makes a new study, and
results open without the code.
"""

from collections.abc import Iterable, Sequence

from gdvm.errors import InputError
from gdvm.spec import own_methods
from gdvm.spec.arm_spec import ArmSpec
from gdvm.spec.arms import BASELINE, KINDS, Kind, arguments_of, kind_of
from gdvm.spec.recipe import word
from gdvm.spec.setting import Setting

LINEAR = "linear"


def _variant(arm: str) -> str:
    return arm.partition(":")[0]


def _lacks_code(arm: str) -> bool:
    """Whether it has a user's method that is not loaded, as in the results of an earlier day."""
    variant = _variant(arm)
    return bool(own_methods.Identity.parse(variant)) and variant not in own_methods.LOADED


def kind(arm: str) -> Kind:
    return kind_of(_variant(arm))


def checked(arms: Iterable[object]) -> list[str]:
    """The arms in the order of a table: the built-in kinds, the user's own, the linear model."""

    def text(arm: object) -> str:
        if not isinstance(arm, str):
            raise InputError(f'A variant must be text, as in "cnn:dropout=0.2"; got {arm!r}.')
        if arm == LINEAR or _lacks_code(arm):
            return arm
        try:
            return ArmSpec.parse(arm).pinned
        except InputError as error:
            raise InputError(f"A variant must be {LINEAR} or an arm. {error}") from None

    places = {variant: place for place, variant in enumerate([*KINDS, "own", LINEAR])}
    distinct = dict.fromkeys(map(text, arms))
    return sorted(distinct, key=lambda arm: places.get(_variant(arm), places["own"]))


def title(arm: str) -> str:
    """The arm's name in tables and legends, as in "CNN (dropout 0.2)"."""
    if arm == LINEAR:
        return arm
    pairs = (pair.partition("=") for pair in arm.split(":")[1:])
    own_settings = ", ".join(f"{word(name)} {value}" for name, _, value in pairs)
    return f"{kind(arm).name} ({own_settings})" if own_settings else kind(arm).name


def baseline(arms: Sequence[str]) -> str:
    """The arm that gains are measured from: the plain CNN, or else the first."""
    return BASELINE if BASELINE in arms else arms[0]


def prefix(arm: str) -> str:
    """What the full names of its method's arguments begin with, as in "vae."."""
    return _variant(arm).partition("@")[0] + "."


def arguments(arms: Iterable[str]) -> dict[str, Setting]:
    """The arguments of the arms' methods, by their full names, such as CentreLoss.weight."""
    return {
        prefix(arm) + name: declared
        for arm in arms
        if arm != LINEAR and not _lacks_code(arm)
        for name, declared in arguments_of(_variant(arm)).items()
    }


def argument_named(name: str, arms: Sequence[str]) -> str | None:
    """The full name of the argument that `name` means, with or without its method's name."""
    if name.startswith(tuple(prefix(arm) for arm in arms if _lacks_code(arm))):
        return name
    meant = [full for full in arguments(arms) if name in (full, full.partition(".")[2])]
    if len(meant) > 1:
        raise InputError(f"Several methods have {name}. Write {' or '.join(meant)}.")
    return meant[0] if meant else None
