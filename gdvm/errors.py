"""Errors whose message is written for the user, and the checks that raise them."""

from collections.abc import Collection
from numbers import Integral, Real


class InputError(ValueError):
    """A setting or a file cannot be used. The message names the cause and the fix."""

    def __reduce__(self) -> tuple[object, ...]:
        """Arrive from a worker unchanged. By default, a subclass would build its message twice."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class TrainingError(RuntimeError):
    """Training cannot go on. The message names the cause and the fix."""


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
