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

_INCIDENTAL = ("variant", "arguments", "beta_events", "frames_at")
_TUNING = ("learning_rate", "schedule")
_MOST_NAMED = 2  # Settings in one arm's name.


def _phrases(settings: dict[str, Any]) -> list[str]:
    """The words for an arm's own settings. The dimension comes last, as in "8-D"."""
    others = {name: value for name, value in settings.items() if name != "latent_dim"}
    dimension = [f"{settings['latent_dim']}-D"] if "latent_dim" in settings else []
    return [*phrases(others), *dimension]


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


def _arm_recipe(shared: Recipe, arm: ArmSpec) -> Recipe:
    """The recipe of one arm. It is steered with the others unless it has a β of its own."""
    events = () if arm.has_own_beta else shared.beta_events
    betas = {
        "beta": arm.beta(shared.beta, shared.latent_dim),
        "beta_events": tuple((step, arm.beta(beta, shared.latent_dim)) for step, beta in events),
    }
    method = {"variant": arm.variant, "arguments": arm.arguments}
    return replace(shared, **{**method, **arm.settings, **betas})


@dataclass(frozen=True)
class Comparison:
    """The arms' recipes. Names and colours follow from them, so a run stores only the recipes."""

    recipes: tuple[Recipe, ...]
    data: Dataset | None = field(default=None, compare=False, repr=False)
    """The recipes' data set, if it has been loaded already."""

    @classmethod
    def of(
        cls, recipe: Recipe, variants: Collection[str] = DEFAULT_KINDS, data: Dataset | None = None
    ) -> Self:
        """A comparison with one arm of each of these kinds, all with the same settings."""
        asked = {check_choice("variant", variant, KINDS) for variant in variants}
        if not asked:
            raise InputError(f"variants must name at least one of {', '.join(KINDS)}.")
        return cls(tuple(replace(recipe, variant=kind) for kind in KINDS if kind in asked), data)

    @classmethod
    def of_arms(cls, recipe: Recipe, arms: Iterable[ArmSpec], data: Dataset | None = None) -> Self:
        """A comparison of these arms. Each has the recipe's settings, except for its own."""
        return cls(tuple(_arm_recipe(recipe, arm) for arm in arms), data)

    def __iter__(self) -> Iterator[Recipe]:
        return iter(self.recipes)

    def changed(self, **settings: Any) -> Self:
        """The same arms, each with these settings."""
        return replace(self, recipes=tuple(replace(recipe, **settings) for recipe in self))

    def resolved(self) -> Self:
        """Check the arms against the data. If several would train alike, keep only the last."""
        data = self.data or catalogue.load(self.recipes[-1].data)
        distinct = dict.fromkeys(recipe.resolved(data) for recipe in reversed(self.recipes))
        return type(self)(tuple(reversed(distinct)), data)

    @property
    def numbered(self) -> list[str]:
        return numbered([recipe.kind for recipe in self])

    @property
    def names(self) -> list[str]:
        """Each arm's name, as in "CNN (dropout 0.2)". Long or ambiguous ones are `numbered`."""
        # A rival with a tuned rate of its own must not pass for the plain CNN.
        return self._names_without(()) or self._names_without(_TUNING) or self.numbered

    def _names_without(self, left_out: Collection[str]) -> list[str] | None:
        """The names that list each arm's other own settings, unless they are long or ambiguous."""
        own_words = [
            _phrases({name: value for name, value in settings.items() if name not in left_out})
            for settings in self.own_settings
        ]
        names = [
            f"{recipe.kind.name} ({', '.join(words)})" if words else recipe.kind.name
            for recipe, words in zip(self, own_words, strict=True)
        ]
        is_clear = len(set(names)) == len(names) and max(map(len, own_words)) <= _MOST_NAMED
        return names if is_clear else None

    @property
    def own_settings(self) -> list[dict[str, Any]]:
        """For each arm, the settings in which it departs from what is usual among the arms.

        If any arm has a setting off, then off is usual. Otherwise the commonest value is usual, and
        the last arm's wins a tie. A steered arm has no single β, so it lists none.
        """
        by_arm: list[dict[str, Any]] = [
            {"arguments": recipe.arguments} if recipe.arguments else {} for recipe in self
        ]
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
                if value != usual:
                    by_arm[k][name] = value
        if any(recipe.beta_events for recipe in self):
            for recipe, settings in zip(self, by_arm, strict=True):
                if recipe.beta_events:
                    settings.pop("beta", None)
                elif recipe.kind.has_beta:
                    settings["beta"] = recipe.beta
        return by_arm

    @property
    def colours(self) -> list[str]:
        return colours([recipe.kind for recipe in self])

    @cached_property
    def differing(self) -> list[str]:
        """The settings in which the arms differ, beyond what their kinds imply."""

        def differs(first: Recipe, second: Recipe, name: str) -> bool:
            return all(
                getattr(first.as_variant(kind), name) != getattr(second.as_variant(kind), name)
                for kind in (first.variant, second.variant)
            )

        return [
            name
            for name in SETTINGS
            if name not in _INCIDENTAL
            and len({getattr(recipe, name) for recipe in self}) > 1
            and any(differs(*pair, name) for pair in combinations(self, 2))
        ]
