"""Change β in mid-training. The β history becomes part of a recipe that anyone can run again."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gdvm.errors import InputError
from gdvm.spec.recipe import MAX_EPOCHS
from gdvm.training.recipe import Recipe

Event = tuple[int, float]
"""A step, and the β that is used from that step on."""

_EPOCHS_AFTER_LAST_CHANGE = 20  # Enough to see what the change does.


def spell_beta_history(beta_history: Sequence[Event]) -> str:
    """The value of the link parameter `course`, as in 0~0.3_120~5."""
    return "_".join(f"{step}~{beta!r}".removesuffix(".0") for step, beta in beta_history)


def parse_beta_history(text: str) -> tuple[Event, ...]:
    try:
        pairs = (event.split("~") for event in text.split("_"))
        beta_history = tuple((int(step), float(beta)) for step, beta in pairs)
    except ValueError:
        beta_history = ()
    if not beta_history or beta_history[0][0] != 0:
        raise InputError("course must list step~β from step 0, as in 0~0.3_120~5.")
    return Recipe(beta_events=beta_history).beta_events


def with_change(beta_history: Sequence[Event], step: int, beta: float) -> tuple[Event, ...]:
    """The history with β set at `step`. Any change at that step or later is dropped."""
    earlier = tuple(event for event in beta_history if event[0] < step)
    return earlier if earlier and earlier[-1][1] == beta else (*earlier, (step, beta))


def steered(recipe: Recipe, beta_history: Sequence[Event]) -> Recipe:
    """The recipe with this β history, lengthened if the last change comes near its end."""
    recipe = replace(recipe, beta=beta_history[0][1], beta_events=tuple(beta_history[1:]))
    if not recipe.beta_events or not recipe.can_lengthen:
        return recipe
    needed = math.ceil(beta_history[-1][0] / recipe.steps_per_epoch) + _EPOCHS_AFTER_LAST_CHANGE
    # A longer run has a frame at every tenth epoch, so it can then reuse all of this run's frames.
    return replace(recipe, epochs=min(MAX_EPOCHS, max(recipe.epochs, math.ceil(needed / 10) * 10)))
