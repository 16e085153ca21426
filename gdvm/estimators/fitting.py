"""Train a model on arrays, and choose β and the number of epochs on held-out rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gdvm.data.dataset import Dataset
from gdvm.data.groups import Rows, hold_out
from gdvm.errors import TrainingError
from gdvm.model.gdvm import GDVM
from gdvm.model.losses import LOSSES
from gdvm.training import build
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe
from gdvm.training.trainer import Trainer

FEWEST_EXAMPLES = 20
"""Fewer examples than this leave too few to validate on."""
_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 2000
_VALIDATE_EVERY = 10  # Steps, rounded up to whole epochs.
_PATIENCE = 60  # Steps, or half the steps that reaching the best loss took, if that is more.
_MIN_IMPROVEMENT = 1e-3  # A smaller fall in the loss does not count as an improvement.
_CHUNK = 250
_DIVERGED_LOSS = 1e9


class Trial(NamedTuple):
    beta: float
    epochs: int
    """The number of epochs for a final model with this β."""
    loss: float
    """The lowest log-loss on the held-out rows."""


def encode_mu(model: GDVM, x: NDArray[Any]) -> Tensor:
    """Compute μ, on the model's device and in its precision. The model must be in eval mode."""
    weight = model.gaussian.mu.weight
    device = Device(weight.device.type, "float32")
    with torch.no_grad():
        chunks = (
            build.inputs(x[start : start + _CHUNK], device) for start in range(0, len(x), _CHUNK)
        )
        return torch.cat([model.encode(chunk.to(weight.dtype))[0] for chunk in chunks])


def train(recipe: Recipe, data: Dataset, device: Device) -> GDVM:
    """Train for the whole recipe, and return a copy of the model on the CPU."""
    trainer = Trainer(recipe, device, data=data)
    _advance(trainer, recipe.epochs)
    _loss(trainer, data)
    model = build.network(trainer.recipe, data.input_shape, len(data.classes))
    model.load_state_dict(trainer.model.state_dict())
    return model.eval()


def run_trials(
    recipe: Recipe,
    betas: Sequence[float],
    data: Dataset,
    groups: Rows,
    device: Device,
    *,
    stop_early: bool,
) -> list[Trial]:
    """Try each β on the same held-out fifth of the pool, from the same initial weights."""
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(groups))
    held_out = hold_out(data.pool.y, groups, share, np.random.default_rng(recipe.seed))
    # If no class has a group to spare, the training rows have to stand in.
    validation = data.pool.take(held_out) if held_out.any() else data.pool
    fold = replace(data, pool=data.pool.take(~held_out), validation=validation)
    n_train = len(fold.pool.y)
    # A one-cycle schedule cannot stop early. A constant rate gets as far in half the epochs.
    stretch = 2 if stop_early else 1
    if stop_early:
        recipe = replace(recipe, schedule="constant", epochs=recipe.epochs // stretch)
    recipes = (replace(recipe, beta=beta, n_train=n_train) for beta in betas)
    results = (_trial(Trainer(tried, device, data=fold), fold, stop_early) for tried in recipes)
    return [trial._replace(epochs=stretch * trial.epochs) for trial in results]


def _trial(trainer: Trainer, data: Dataset, stop_early: bool) -> Trial:
    recipe = trainer.recipe
    interval = math.ceil(_VALIDATE_EVERY / recipe.steps_per_epoch) if stop_early else recipe.epochs
    best = Trial(recipe.beta, 0, math.inf)
    for epoch in (*range(interval, recipe.epochs, interval), recipe.epochs):
        _advance(trainer, epoch)
        if (loss := _loss(trainer, data)) < best.loss - _MIN_IMPROVEMENT:
            best = Trial(recipe.beta, epoch, loss)
        if epoch - best.epochs >= max(_PATIENCE / recipe.steps_per_epoch, best.epochs / 2, 3):
            break
    return best


def _advance(trainer: Trainer, epoch: int) -> None:
    while trainer.steps_done < epoch * trainer.recipe.steps_per_epoch:
        trainer.step()


def _loss(trainer: Trainer, data: Dataset) -> float:
    """The validation loss alone. A frame would also measure separation, which is slow."""
    x, y = data.validation
    model = trainer.model.eval()
    with torch.no_grad():
        outputs = model.head(encode_mu(model, x)).cpu()
    targets = torch.tensor(y, dtype=outputs.dtype if y.ndim == 2 else torch.int64)
    loss = float(LOSSES[data.task](outputs, targets))
    if not loss < _DIVERGED_LOSS:  # Also true of NaN.
        rate = trainer.recipe.learning_rate
        raise TrainingError(f"The loss diverged. Lower the learning rate from {rate:g}.")
    return loss
