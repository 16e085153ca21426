"""The methods of a user's own that this process was given, described without torch.

Only whoever starts the program adds to `LOADED`: by `--method`, or by passing a class in Python.
Links, lessons, study files and the store can name a method, but they never carry its code.
"""

import re
from typing import NamedTuple, Self

from gdvm.errors import InputError
from gdvm.spec.setting import Setting


class Identity(NamedTuple):
    """What a run keeps of a user's method. It is enough to show the run without the code.

    A recipe's `variant` is its text, as in CentreLoss@3fa2c1d4e5f6 or Mine@0a1b2c3d4e5f+noise+beta.
    """

    name: str
    digest: str
    """A hash of the class's code, and of all the user's own code and values that it uses."""
    noise: bool
    has_beta: bool

    @classmethod
    def parse(cls, variant: str) -> Self | None:
        match = re.fullmatch(r"(\w{1,60})@([0-9a-f]{12})(\+noise)?(\+beta)?", variant)
        return cls(match[1], match[2], bool(match[3]), bool(match[4])) if match else None

    def __str__(self) -> str:
        noise = "+noise" if self.noise else ""
        beta = "+beta" if self.has_beta else ""
        return f"{self.name}@{self.digest}{noise}{beta}"


class OwnMethod(NamedTuple):
    identity: Identity
    arguments: dict[str, Setting]
    pickled: bytes
    """The class with its code. It goes only to this program's workers, and is never stored."""
    sources: dict[str, list[str]]
    """The lines of each file or cell that the code came from, for error messages."""


LOADED: dict[str, OwnMethod] = {}
"""By variant, with the newest last. Earlier versions stay, since their arms may be training."""


def add(*methods: OwnMethod) -> None:
    for method in methods:
        LOADED.pop(str(method.identity), None)
        LOADED[str(method.identity)] = method


def loaded() -> tuple[OwnMethod, ...]:
    return tuple(LOADED.values())


def newest() -> dict[str, str]:
    """The variant of each method's newest version, by the method's name."""
    return {method.identity.name: str(method.identity) for method in loaded()}


def require(variant: str) -> OwnMethod:
    if variant not in LOADED:
        name = variant.partition("@")[0]
        if name in newest():
            raise InputError(
                f"The code of {name} has changed since this was set up. Choose {name} again to "
                "train its present code."
            )
        raise InputError(f"{name} is not loaded. Give its file with --method FILE.")
    return LOADED[variant]
