"""What holds for a whole run on the information plane: its bound, and the landscape's curve."""

import math
from contextlib import suppress
from typing import Any

from gdvm.analysis import information
from gdvm.runs.arm import Run
from gdvm.runs.store import Store
from gdvm.spec.arms import METHOD
from gdvm.storage.reader import StoredFileError
from gdvm.studies.landscape import results
from gdvm.training import presets
from gdvm.training.recipe import Recipe
from gdvm.views import points

# The landscape's curve is labelled with the first three, and it has chosen the others for each β.
_FREE = ("n_train", "latent_dim", "seed", "beta", "learning_rate", "schedule")


def _nearest(values: list[int], wanted: int) -> int:
    return min(values, key=lambda value: abs(math.log(value / wanted)))


def _is_usual(recipe: Recipe) -> bool:
    """Whether the recipe's network and training are those that every landscape uses."""
    usual = presets.untuned("live", recipe.data, recipe.n_train)
    free = {name: getattr(recipe, name) for name in _FREE}
    return Recipe.from_dict(usual | free).resolved() == recipe


def _curve(recipe: Recipe, fingerprint: str) -> dict[str, Any] | None:
    """The GDVMs of the landscape's nearest size and dimension, if the data has a landscape."""
    landscape = None
    with suppress(StoredFileError):  # The landscape's own view says what is wrong with its file.
        landscape = results.find(Store(), recipe.data, fingerprint)
    if not landscape or recipe.stage != "live":  # Other stages hold out other examples.
        return None
    size = _nearest(landscape.sizes, recipe.n_train)
    dimension = _nearest(landscape.dimensions, recipe.latent_dim)
    places = [
        {"beta": arm.settings["beta"], "rate": arm.rate, "distortion": arm.distortion}
        for arm in landscape.select(METHOD, size, dimension)
        if arm.rate is not None
    ]
    if not places:
        return None
    fits = (size, dimension) == (recipe.n_train, recipe.latent_dim) and _is_usual(recipe)
    trained = f"{size:,} examples in {dimension} dimensions, seed 0, tuned learning rates"
    caption = f"Small dots: the landscape’s GDVMs ({trained})."
    if not fits:
        caption = f"Small dots: the landscape’s GDVMs, which have other settings ({trained})."
    return {"points": places, "fits": fits, "caption": caption}


def describe(run: Run) -> dict[str, Any] | None:
    """None unless the run is one of ours, and each of its examples has one class."""
    held_out = points.of(run)
    if run.is_watched or held_out.data.task != "multiclass":
        return None
    if not (entropy := information.entropy(held_out.shown.y)):
        return None
    return {
        "entropy": entropy,
        "examples": len(held_out.shown.y),
        "curve": _curve(run.recipe, run.arms[-1].fingerprint),
    }
