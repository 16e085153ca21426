"""What a study compares, as a checked value. Nothing here loads data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from itertools import product
from typing import Any, Self

from gdvm.errors import InputError, check_choice, check_whole
from gdvm.spec.arms import DEFAULT_KINDS
from gdvm.spec.recipe import DEFAULTS
from gdvm.studies.grid import study_arms
from gdvm.studies.grid.study_arms import LINEAR as LINEAR
from gdvm.training import presets
from gdvm.training.recipe import Recipe

Settings = dict[str, Any]
Grid = dict[str, list[Any]]

ALL = "all"
_MOST_RUNS = 100_000
_SET_BY_THE_STUDY = ("data", "variant", "arguments", "seed", "stage", "beta_events")
_SETTABLE = [name for name in DEFAULTS if name not in _SET_BY_THE_STUDY]


@dataclass(frozen=True, kw_only=True)
class Study:
    """The keys of a study's TOML file. docs/studies.md describes them."""

    data: str
    title: str = ""
    note: str = ""
    recipe: str = "live"
    variants: list[str] = field(default_factory=lambda: list(DEFAULT_KINDS))
    """Its arms, as gdvm/studies/grid/study_arms.py writes them."""
    seeds: int = 5
    tuning_seeds: int | None = None
    validation: str = "split"
    settings: Settings = field(default_factory=dict)
    vary: Grid = field(default_factory=dict)
    search: list[Grid] = field(default_factory=list)
    picture: str = "none"
    paper: str = "none"

    def __post_init__(self) -> None:
        for name in ("data", "title", "note"):
            if not isinstance(getattr(self, name), str):
                raise InputError(f"{name} must be text in quotes; got {getattr(self, name)!r}.")
        check_choice("recipe", self.recipe, presets.NAMES)
        check_choice("validation", self.validation, ("split", "fixed"))
        check_choice("picture", self.picture, ("none", "pca", "tsne"))
        check_choice("paper", self.paper, ("none", *presets.PAPER))
        check_whole("seeds", self.seeds, 1, 1000)
        if self.tuning_seeds is not None:
            check_whole("tuning_seeds", self.tuning_seeds, 1, self.seeds)
        arms = study_arms.checked(_listed("variants", self.variants))
        settings = _table("settings", self.settings, arms)
        search = self.search if isinstance(self.search, list) else [self.search]
        checked = {
            "variants": arms,
            "settings": {name: _fixed(name, value, arms) for name, value in settings.items()},
            "vary": _grid("vary", self.vary, arms),
            "search": [grid for table in search if (grid := _grid("search", table, arms))],
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        self._check_roles()

    def _check_roles(self) -> None:
        searched = {name for grid in self.search for name in grid}
        if "n_train" in searched:
            raise InputError("n_train cannot be searched. List it under [vary].")
        if len({frozenset(grid.get("epochs", ())) for grid in self.search}) > 1:
            raise InputError("The grids under search list different epochs. Give all the same.")
        if both := sorted(searched & self.vary.keys()):
            raise InputError(f"{both[0]} is under both [vary] and [search]. Keep one.")
        tries = sum(map(_size, self.search)) * (self.tuning_seeds or self.seeds) + self.seeds
        if (runs := len(self.variants) * _size(self.vary) * tries) > _MOST_RUNS:
            raise InputError(f"That is {runs:,} runs; the limit is {_MOST_RUNS:,}. Shorten a list.")

    @property
    def name(self) -> str:
        return self.title or f"Study of {self.data}"

    def cells(self) -> list[Settings]:
        """The rows of its table: each variant at each combination of the varied settings."""
        return [{"variant": v} | row for row in combinations(self.vary) for v in self.variants]

    def searched(self, name: str) -> list[Any]:
        return list(dict.fromkeys(value for grid in self.search for value in grid.get(name, ())))

    def to_dict(self) -> Settings:
        return asdict(self)

    @classmethod
    def from_dict(cls, keys: Mapping[str, Any]) -> Self:
        known = [study_field.name for study_field in fields(cls)]
        for name in keys:
            if name in _SETTABLE:
                raise InputError(f"Put {name} under [settings], [vary] or [search].")
            check_choice("A study's key", name, known)
        if "data" not in keys:
            raise InputError('A study must name its data, as in data = "mnist-small".')
        return cls(**keys)


def has_beta(variant: str) -> bool:
    return variant != LINEAR and study_arms.kind(variant).has_beta


def combinations(grid: Grid) -> Iterator[Settings]:
    return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))


def _size(grid: Grid) -> int:
    return math.prod(map(len, grid.values()))


def _listed(name: str, values: object) -> Sequence[Any]:
    listed = values if isinstance(values, list | tuple) else [values]
    if not listed:
        raise InputError(f"{name} is an empty list. Give at least one value.")
    return listed


def _table(where: str, table: object, arms: list[str]) -> Mapping[str, Any]:
    """The table's entries. A method's argument gets its full name, as in CentreLoss.weight."""
    if not isinstance(table, Mapping):
        raise InputError(f"{where} must be a table, headed [{where}]; got {table!r}.")
    entries: Settings = {}
    for name, value in table.items():
        if isinstance(value, Mapping):  # TOML reads a name with a dot as a table.
            entries |= _table(where, {f"{name}.{key}": v for key, v in value.items()}, arms)
        elif name in _SETTABLE:
            entries[name] = value
        elif argument := study_arms.argument_named(name, arms):
            entries[argument] = value
        elif name in Study.__dataclass_fields__ or name in ("extends", "arms"):
            raise InputError(f"{name} stands under [{where}]. Move it above the first table.")
        else:
            known = [*study_arms.arguments(arms), *_SETTABLE]
            check_choice(f"A setting under [{where}]", name, known)
    return entries


def _value(name: str, value: object, arms: list[str]) -> Any:
    """A setting's value, checked and in the form in which a recipe stores it."""
    if name == "n_train" and value == ALL:
        return ALL
    if name not in _SETTABLE:
        declared = study_arms.arguments(arms).get(name)
        return declared.check(name, value) if declared else value
    checked = getattr(Recipe.from_dict({name: value}), name)
    return list(checked) if isinstance(checked, tuple) else checked


def _fixed(name: str, value: object, arms: list[str]) -> Any:
    if isinstance(value, list) and name != "frames_at":
        raise InputError(
            f"{name} is a list, and [settings] takes one value. Move it under [vary] for a row "
            "with each value."
        )
    return _value(name, value, arms)


def _grid(where: str, table: object, arms: list[str]) -> Grid:
    if "frames_at" in (table := _table(where, table, arms)):
        raise InputError("frames_at does not change a result. Put it under [settings].")
    return {
        name: list(dict.fromkeys(_value(name, value, arms) for value in _listed(name, values)))
        for name, values in table.items()
    }
