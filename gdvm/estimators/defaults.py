"""The recipe that the classifier starts from. docs/estimator.md says how it was chosen."""

from gdvm.data.dataset import Dataset
from gdvm.spec.recipe import MAX_EPOCHS
from gdvm.training import presets
from gdvm.training.recipe import Recipe

RECIPES = ("auto", "best")
UNVALIDATED_EPOCHS = 100

_TABLES = {"network": "wide", "latent_dim": 16, "beta": 0.3, "dropout": 0.2}
_IMAGES = {"network": "small", "latent_dim": 64, "beta": 1.0, "dropout": 0.2}
_FEW_INPUTS = 10  # With fewer inputs, the wide network's input dropout would lose too much.
_MOST_STEPS = 6000  # Or _LEAST_EPOCH_LIMIT epochs, if that is longer.
_LEAST_EPOCH_LIMIT = 200


def settings(name: str, data: Dataset) -> presets.Settings:
    """The recipe's settings. Under "auto", `epochs` is only the most that validation may choose."""
    count = len(data.pool.y)
    if name == "best":
        return presets.best(data, count)
    chosen: presets.Settings = {"schedule": "one-cycle"} | (_IMAGES if data.is_images else _TABLES)
    chosen["epochs"] = min(
        max(_MOST_STEPS * Recipe.batch_size // count, _LEAST_EPOCH_LIMIT), MAX_EPOCHS
    )
    if not data.is_images and data.input_shape[0] < _FEW_INPUTS:
        chosen["dropout"] = 0.0
    if data.task == "multilabel":
        chosen["beta"] = 0.03
    return chosen


def betas(data: Dataset) -> tuple[float, ...]:
    """The values that beta="auto" tries. A multi-label loss is small, so its β are too."""
    return (0.003, 0.01, 0.03, 0.1) if data.task == "multilabel" else (0.03, 0.1, 0.3, 1.0, 3.0)
