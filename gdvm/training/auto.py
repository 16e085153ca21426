"""The `auto` recipe: settings for a model that is to be used, from its data's size and kind.

`gdvm train`, the verdict and the estimator all start from them. docs/verdict.md says how they were
chosen.
"""

import math
from collections.abc import Iterable
from typing import Any

from gdvm.data.dataset import Dataset

_NARROW, _WIDE = 16, 64  # Latent dimensions.
_FEW_CLASSES = 12
_FEW_INPUTS = 10  # With fewer inputs, the wide network's input dropout would lose too much.
_USUAL_BETA = 0.3
_FEWEST_STEPS = 100  # Twenty epochs of a few dozen examples would be too few to fit them.
_MOST_FOR_20_EPOCHS = 3000  # Examples.


def _latent_dim(data: Dataset) -> int:
    is_simple = not data.is_images and data.task != "zeroshot"
    return _NARROW if is_simple and len(data.classes) <= _FEW_CLASSES else _WIDE


def scaled_betas(data: Dataset, betas: Iterable[float]) -> list[float]:
    """Fit βs that suit a multi-class task in 16 dimensions to this data's task and dimension."""
    # The other tasks' losses are smaller than a cross-entropy, so the same β weighs more.
    weight = {"multilabel": 1 / len(data.classes), "zeroshot": 0.01}.get(data.task, 1)
    return [float(f"{beta * weight * _latent_dim(data) / _NARROW:.1g}") for beta in betas]


def model(data: Dataset) -> dict[str, Any]:
    """The network, its regularisers and the schedule, which do not depend on the data's size."""
    settings = {"network": "small", "dropout": 0.3}
    if not data.is_images:
        settings = {
            "network": "wide",
            "dropout": 0.2 if data.input_shape[0] >= _FEW_INPUTS else 0.0,
        }
    (beta,) = scaled_betas(data, [_USUAL_BETA])
    return settings | {"latent_dim": _latent_dim(data), "beta": beta, "schedule": "one-cycle"}


def length(examples: int) -> dict[str, int]:
    """The batch size and the number of epochs for this many examples."""
    batch = min(max(examples // 15, 32), 128)
    epochs = min(max(round(20 * math.sqrt(_MOST_FOR_20_EPOCHS / examples)), 8), 20)
    fewest = math.ceil(_FEWEST_STEPS / math.ceil(examples / batch))
    return {"batch_size": batch, "epochs": max(epochs, fewest)}
