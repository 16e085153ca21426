"""The options with which a user overrules the readers' guesses."""

from collections.abc import Iterable
from dataclasses import dataclass

from gdvm.errors import InputError, check_choice
from gdvm.spec import tasks

TASKS = tuple(tasks.TASKS)
NO_GROUPS = "none"


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The user's reading options. An option that is left at its default is guessed."""

    label: tuple[str, ...] = ()
    """The label column, or several label columns of 0 and 1."""
    task: str | None = None
    header: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    """The sheet to read from a workbook, or the file to read among several tables."""
    pixels: bool | None = None
    """Whether each row is an image."""
    leave_out: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    """Columns to keep, though they look like identifiers or free text."""
    group: str | None = None
    """The column whose values no split may cut, or "none" to let every example stand alone."""

    def __post_init__(self) -> None:
        for name in ("label", "leave_out", "use"):
            given = getattr(self, name) or ()
            object.__setattr__(self, name, (given,) if isinstance(given, str) else tuple(given))
        if self.task is not None:
            check_choice("The task", self.task, TASKS)
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ','; got {self.decimal!r}.")


class Ambiguous(InputError):
    """An error that the user can resolve by setting `choice`, a field of `Choices`, to one of
    `options`.
    """

    def __init__(self, message: str, choice: str = "", options: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.choice, self.options = choice, tuple(options)
