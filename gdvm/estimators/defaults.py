"""The recipe that the classifier starts from. docs/estimator.md says how it was chosen."""

from gdvm.data.dataset import Dataset
from gdvm.spec.recipe import MAX_EPOCHS
from gdvm.training import presets
from gdvm.training.recipe import Recipe

RECIPES = ("auto", "best")
UNVALIDATED_EPOCHS = 100

_TABLES = {"network": "wide", "latent_dim": 16, "beta": 0.3, "dropout": 0.2}
_IMAGES = {"network": "small", "latent_dim": 64, "beta": 1.0, "dropout": 0.2}
_FEW_INPUTS = 10  # The wide network drops inputs too, and a few cannot stand in for each other.
_LONGEST = 6000  # Steps, or _LONGEST_EPOCHS if that is more.
_LONGEST_EPOCHS = 200


def settings(name: str, data: Dataset) -> presets.Settings:
    """Under "auto", `epochs` is only the most that validation may choose."""
    count = len(data.pool.y)
    if name == "best":
        return presets.best(data, count)
    chosen: presets.Settings = {"schedule": "one-cycle"} | (_IMAGES if data.is_images else _TABLES)
    chosen["epochs"] = min(max(_LONGEST * Recipe.batch_size // count, _LONGEST_EPOCHS), MAX_EPOCHS)
    if not data.is_images and data.input_shape[0] < _FEW_INPUTS:
        chosen["dropout"] = 0.0
    if data.task == "multilabel":
        chosen["beta"] = 0.03
    return chosen


def betas(data: Dataset) -> tuple[float, ...]:
    """What beta="auto" tries. A loss averaged over labels is small, so β weighs more beside it."""
    return (0.003, 0.01, 0.03, 0.1) if data.task == "multilabel" else (0.03, 0.1, 0.3, 1.0, 3.0)
