"""Errors whose message is written for the user, and the checks that raise them."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from pathlib import Path

_aliases: dict[Path, str] = {}


@contextmanager
def hiding_folders(aliases: Mapping[Path, str]) -> Iterator[None]:
    """Within the block, messages on every thread call each of these folders by its alias."""
    global _aliases
    before, _aliases = _aliases, dict(sorted(aliases.items(), reverse=True))  # Inner ones first.
    try:
        yield
    finally:
        _aliases = before


class _ReadableError(Exception):
    def __str__(self) -> str:
        text = super().__str__()
        for folder, alias in _aliases.items():
            text = re.sub(rf"(?<![\w/]){re.escape(str(folder))}(?![\w-])", alias, text)
        return text


class InputError(_ReadableError, ValueError):
    """A setting or a file cannot be used. The message names the cause and the fix."""

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle without calling `__init__`, in which a subclass would build its message again."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class TrainingError(_ReadableError, RuntimeError):
    """Training cannot go on. The message names the cause and the fix."""


def how_it_ended(message: str) -> str:
    """The verb for a stored TrainingError. An error in a user's method is no divergence."""
    return "diverged" if message.startswith("The loss diverged") else "failed"


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")
    return value


def check_whole(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high}; got {value!r}.")
    return int(value)


def check_number(name: str, value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name} must be a number from {low:g} to {high:g}; got {value!r}.")
    return float(value) + 0.0  # Adding zero turns -0.0 into 0.0, which must hash alike.
