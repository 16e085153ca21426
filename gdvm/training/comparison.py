"""A comparison: an ordered list of arms, each with a name, a colour and a recipe of its own."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, cycle
from typing import Any, Self

from gdvm.data import catalogue
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, check_choice
from gdvm.spec.arm_spec import ArmSpec, lacking
from gdvm.spec.arms import DEFAULT_KINDS, KINDS, SPARE_COLOURS, Kind
from gdvm.spec.recipe import SETTINGS, phrases
from gdvm.training.recipe import Recipe

_INCIDENTAL = ("variant", "beta_events", "frames_at")
_MOST_NAMED = 2  # Settings in one arm's name.


def _phrases(settings: dict[str, Any]) -> list[str]:
    others = {name: value for name, value in settings.items() if name != "latent_dim"}
    return [*phrases(others), *([f"{settings['latent_dim']}-D"] if others != settings else [])]


def numbered(kinds: Sequence[Kind]) -> list[str]:
    """The name of each arm's kind, with a number if there are several of that kind: "CNN 2"."""
    names = [kind.name for kind in kinds]
    return [
        f"{name} {names[: k + 1].count(name)}" if names.count(name) > 1 else name
        for k, name in enumerate(names)
    ]


def colours(kinds: Sequence[Kind]) -> list[str]:
    """Each kind's colour goes to one arm: to the last, or else to the first of that kind."""
    *others, last = [kind.colour for kind in kinds]
    spare = cycle(SPARE_COLOURS)
    return [*(next(spare) if c in (*others[:k], last) else c for k, c in enumerate(others)), last]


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

    @classmethod
    def of_arms(cls, recipe: Recipe, arms: Iterable[ArmSpec], data: Dataset | None = None) -> Self:
        """Each arm has the recipe's settings, but for its own. An arm's own β is not steered."""
        recipes = []
        for variant, own in arms:
            course: dict[str, Any] = {"beta_events": ()} if "beta" in own else {}
            recipes.append(replace(recipe, variant=variant, **own, **course))
        return cls(tuple(recipes), data)

    def __iter__(self) -> Iterator[Recipe]:
        return iter(self.recipes)

    def changed(self, **settings: Any) -> Self:
        """The same arms, each with these settings."""
        return replace(self, recipes=tuple(replace(recipe, **settings) for recipe in self))

    def resolved(self) -> Self:
        """Checked against the data. Of arms that would train alike, only the last is kept."""
        data = self.data or catalogue.load(self.recipes[-1].data)
        distinct = dict.fromkeys(recipe.resolved(data) for recipe in reversed(self.recipes))
        return type(self)(tuple(reversed(distinct)), data)

    @property
    def numbered(self) -> list[str]:
        return numbered([recipe.kind for recipe in self])

    @property
    def names(self) -> list[str]:
        """As in "CNN (dropout 0.2)". They are `numbered` where that would be long or ambiguous."""
        own = [_phrases(settings) for settings in self.own_settings]
        names = [
            f"{recipe.kind.name} ({', '.join(words)})" if words else recipe.kind.name
            for recipe, words in zip(self, own, strict=True)
        ]
        is_clear = len(set(names)) == len(names) and max(map(len, own)) <= _MOST_NAMED
        return names if is_clear else self.numbered

    @property
    def own_settings(self) -> list[dict[str, Any]]:
        """For each arm, the settings in which it departs from what is usual among the arms.

        Off is usual if any arm has it. Otherwise the commonest value is, and the last wins a tie.
        """
        own: list[dict[str, Any]] = [{} for _ in self]
        for name in self.differing:
            values = {
                k: getattr(recipe, name)
                for k, recipe in enumerate(self)
                if not lacking(recipe.variant, name)
            }
            usual = Counter(reversed(values.values())).most_common(1)[0][0]
            if not SETTINGS[name].default and not all(values.values()):
                usual = SETTINGS[name].default
            for k, value in values.items():
                own[k] |= {name: value} if value != usual else {}
        return own

    @property
    def colours(self) -> list[str]:
        return colours([recipe.kind for recipe in self])

    @cached_property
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
