"""How a setting is declared. Its check, flag, link parameter and widget follow from that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal

from gdvm.errors import InputError, check_choice, check_number, check_whole

SEEDS = (0, 2**32 - 1)

_SWITCH = dict.fromkeys(("true", "yes", "on", "1"), True)
_SWITCH |= dict.fromkeys(("false", "no", "off", "0"), False)


@dataclass(frozen=True)
class Setting:
    """One setting. Its widget is a slider if it has `stops`, and a menu if it has `choices`."""

    default: Any
    label: str = ""
    hint: str = ""
    stops: Sequence[float] = ()
    choices: Mapping[str, str] | None = None
    """The title of each value."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    word: str = ""
    """What sentences call the setting, if its own name would not do."""
    offered: Literal["sidebar", "more", "advanced", "command", "python"] = "python"
    """Where a recipe's setting is offered. Each place includes those after it."""
    quick: bool = False
    """Whether its slider tells the live view before Streamlit reruns (see slider.js)."""

    def check(self, name: str, value: Any) -> Any:
        """The value, in the type of the default. Raises InputError if it cannot be used."""
        kind = type(self.default)
        if self.choices:
            return check_choice(name, value, self.choices)
        if kind in (int, float):
            check: Any = check_whole if kind is int else check_number
            return check(name, value, *self.limits)
        if kind in (bool, str) and not isinstance(value, kind):
            wanted = "True or False" if kind is bool else "text"
            raise InputError(f"{name} must be {wanted}; got {value!r}.")
        return value

    def parse(self, name: str, text: str) -> Any:
        """The checked value of the text in a link, a lesson or a command."""
        kind = type(self.default)
        if kind is bool:
            return _SWITCH[check_choice(name, text.lower(), _SWITCH)]
        try:
            value = kind(text)
        except ValueError:
            wanted = "whole number, such as 100" if kind is int else "number, such as 0.5"
            raise InputError(f"{name} must be a {wanted}; got {text[:40]!r}.") from None
        return value if value == self.default else self.check(name, value)


def spell(value: Any) -> str:
    """The text that `Setting.parse` reads as this value."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def setting(default: Any, *args: Any, **kwargs: Any) -> Any:
    """A dataclass field that carries its declaration. The arguments are those of `Setting`."""
    return field(default=default, metadata={"setting": Setting(default, *args, **kwargs)})


@cache
def declared(dataclass: type) -> dict[str, Setting]:
    return {member.name: member.metadata["setting"] for member in fields(dataclass)}


def check_fields(instance: Any) -> None:
    """Check each field of a frozen dataclass and convert it to its type, in `__post_init__`."""
    for name, declaration in declared(instance.__class__).items():
        object.__setattr__(instance, name, declaration.check(name, getattr(instance, name)))
