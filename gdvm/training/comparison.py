"""A comparison: an ordered list of arms, each with a name, a colour and a recipe of its own."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, cycle
from typing import Any, Self

from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, check_choice
from gdvm.spec.arms import DEFAULT_KINDS, KINDS, SPARE_COLOURS
from gdvm.spec.recipe import SETTINGS
from gdvm.training.recipe import Recipe

_INCIDENTAL = ("variant", "beta_events", "frames_at")


@dataclass(frozen=True)
class Comparison:
    """Names and colours follow from the recipes, so a stored run needs to keep only those."""

    recipes: tuple[Recipe, ...]
    data: Dataset | None = field(default=None, compare=False, repr=False)
    """The recipes' data set, if it has been loaded already."""

    @classmethod
    def of(
        cls, recipe: Recipe, variants: Collection[str] = DEFAULT_KINDS, data: Dataset | None = None
    ) -> Self:
        """One arm of each of these kinds, all with the same settings."""
        asked = {check_choice("variant", variant, KINDS) for variant in variants}
        if not asked:
            raise InputError(f"variants must name at least one of {', '.join(KINDS)}.")
        return cls(tuple(replace(recipe, variant=kind) for kind in KINDS if kind in asked), data)

    def __iter__(self) -> Iterator[Recipe]:
        return iter(self.recipes)

    def changed(self, **settings: Any) -> Self:
        """The same arms, each with these settings."""
        return replace(self, recipes=tuple(replace(recipe, **settings) for recipe in self))

    def resolved(self) -> Self:
        data = self.data or catalogue.load(self.recipes[-1].data)
        return type(self)(tuple(recipe.resolved(data) for recipe in self), data)

    @property
    def names(self) -> list[str]:
        """Each arm's kind, with a number if there are several of that kind."""
        kinds = [recipe.kind.name for recipe in self]
        return [
            f"{name} {kinds[: k + 1].count(name)}" if kinds.count(name) > 1 else name
            for k, name in enumerate(kinds)
        ]

    @property
    def colours(self) -> list[str]:
        """Each kind's colour goes to one arm: to the last, or else to the first of that kind."""
        own, spare = [recipe.kind.colour for recipe in self], cycle(SPARE_COLOURS)
        others = enumerate(own[:-1])
        return [*(next(spare) if c in (*own[:k], own[-1]) else c for k, c in others), own[-1]]

    @property
    def differing(self) -> list[str]:
        """The settings in which the arms differ, beyond what their kinds imply."""

        def differs(one: Recipe, other: Recipe, name: str) -> bool:
            return all(
                getattr(one.as_variant(kind), name) != getattr(other.as_variant(kind), name)
                for kind in (one.variant, other.variant)
            )

        return [
            name
            for name in SETTINGS
            if name not in _INCIDENTAL
            and len({getattr(recipe, name) for recipe in self}) > 1
            and any(differs(*pair, name) for pair in combinations(self, 2))
        ]
