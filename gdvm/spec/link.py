"""A page's state, read from its link's parameters and written back to them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gdvm.errors import InputError, check_choice
from gdvm.spec.setting import Setting, spell

Values = Mapping[str, Any]
Query = Mapping[str, Sequence[str]]
Checks = Mapping[str, Callable[[Any], object]]


class Link:
    """The parameters of one page's links.

    A page whose parameters depend on each other overrides `defaults`, `complete`, `edit` and
    `side_effects`. Each of `checks` raises InputError for a value that the page cannot use,
    although its parameter's declaration allows it.
    """

    def __init__(self, parameters: Mapping[str, Setting], checks: Checks | None = None) -> None:
        self.parameters, self._checks = parameters, checks or {}

    def defaults(self, values: Values) -> dict[str, Any]:
        """The value of each parameter that a link leaves out, given the `values` that it names."""
        return {name: parameter.default for name, parameter in self.parameters.items()}

    def complete(self, given: Values) -> dict[str, Any]:
        """The whole state of a link that names the `given` values."""
        return self.defaults(given) | dict(given)

    def edit(self, values: Values, name: str, value: Any) -> dict[str, Any]:
        """The state after the user has changed one control."""
        return {**values, name: value}

    def side_effects(self, before: Values, after: Values, edited: str) -> str:
        """A note that tells the user what else changed with the `edited` control, if anything."""
        return ""

    def read(self, query: Query) -> tuple[dict[str, Any], list[str]]:
        """The whole state, and what is wrong with each parameter that had to be left out."""
        given, problems = {}, []
        for name, texts in query.items():
            try:
                parameter = self.parameters[check_choice("A setting", name, self.parameters)]
                if len(set(texts)) > 1:
                    raise InputError(f"{name} is given twice. Keep one.")
                value = parameter.parse(name, texts[0].strip())
                if name in self._checks and value != parameter.default:
                    self._checks[name](value)
                given[name] = value
            except InputError as error:
                problems.append(str(error))
        return self.complete(given), problems

    def require(self, given: Values) -> dict[str, Any]:
        """The whole state for values that are not text. Raises InputError at the first problem."""
        values, problems = self.read({name: [spell(value)] for name, value in given.items()})
        if problems:
            raise InputError(problems[0])
        return values

    def write(self, values: Values) -> dict[str, list[str]]:
        """The parameters of the shortest link to this state."""
        defaults = self.defaults(values)
        return {name: [spell(values[name])] for name in defaults if values[name] != defaults[name]}
