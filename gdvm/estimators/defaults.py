"""The recipe that the classifier starts from. docs/estimator.md says how it was chosen."""

from gdvm.data.dataset import Dataset
from gdvm.spec.recipe import MAX_EPOCHS
from gdvm.training import auto, presets
from gdvm.training.recipe import Recipe

RECIPES = ("auto", "best")
UNVALIDATED_EPOCHS = 100

_BETAS = (0.03, 0.1, 0.3, 1.0, 3.0)
_MOST_STEPS = 6000  # Or _LEAST_EPOCH_LIMIT epochs, if that is longer.
_LEAST_EPOCH_LIMIT = 200


def settings(name: str, data: Dataset) -> presets.Settings:
    """The recipe's settings. Under "auto", `epochs` is only the most that validation may choose."""
    count = len(data.pool.y)
    if name == "best":
        return presets.best(data, count)
    most = min(max(_MOST_STEPS * Recipe.batch_size // count, _LEAST_EPOCH_LIMIT), MAX_EPOCHS)
    return auto.model(data) | {"epochs": most}


def betas(data: Dataset) -> list[float]:
    """The values that beta="auto" tries."""
    return auto.scaled_betas(data, _BETAS)
