"""Changing β in mid-training, as a recipe that anyone can run again."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gdvm.errors import InputError
from gdvm.spec.recipe import MAX_EPOCHS
from gdvm.training.recipe import Recipe

Event = tuple[int, float]

_AFTERMATH = 20  # Epochs that follow the last change, so that there is something to see.


def spell_course(course: Sequence[Event]) -> str:
    return "_".join(f"{step}~{beta!r}".removesuffix(".0") for step, beta in course)


def parse_course(text: str) -> tuple[Event, ...]:
    try:
        pairs = (event.split("~") for event in text.split("_"))
        course = tuple((int(step), float(beta)) for step, beta in pairs)
    except ValueError:
        course = ()
    if not course or course[0][0] != 0:
        raise InputError("course must list step~β from step 0, as in 0~0.3_120~5.")
    return Recipe(beta_events=course).beta_events


def with_change(course: Sequence[Event], step: int, beta: float) -> tuple[Event, ...]:
    """The course with β set at `step`. What was planned from there on is dropped."""
    kept = tuple(event for event in course if event[0] < step)
    return kept if kept and kept[-1][1] == beta else (*kept, (step, beta))


def steered(recipe: Recipe, course: Sequence[Event]) -> Recipe:
    """The recipe with β following `course`, whose first event is the β it starts with."""
    recipe = replace(recipe, beta=course[0][1], beta_events=tuple(course[1:]))
    if not recipe.beta_events or not recipe.can_lengthen:
        return recipe
    needed = math.ceil(course[-1][0] / recipe.steps_per_epoch) + _AFTERMATH
    # Whole tens fall on the frames of longer runs, which can then take all of these over.
    return replace(recipe, epochs=min(MAX_EPOCHS, max(recipe.epochs, math.ceil(needed / 10) * 10)))
