"""Stepping the trainer over arrays, and choosing β and the epochs on held-out rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gdvm.data.dataset import Dataset
from gdvm.data.sampling import stratified_order
from gdvm.errors import TrainingError
from gdvm.model.gdvm import GDVM
from gdvm.model.losses import LOSSES
from gdvm.training import build
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe
from gdvm.training.trainer import Trainer

FEWEST = 20
"""Fewer examples than this leave too few to validate on."""
_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 2000
_LOOK_EVERY = 10  # Steps, rounded up to whole epochs.
_PATIENCE = 60  # Steps at least; also half as many as reaching the best loss took.
_PROGRESS = 1e-3  # A smaller fall in the loss is not worth training on for.
_CHUNK = 250
_DIVERGED_LOSS = 1e9


class Trial(NamedTuple):
    beta: float
    epochs: int
    """For a final model with this β."""
    loss: float
    """The lowest log-loss on the held-out rows."""


def encoded(model: GDVM, x: NDArray[Any]) -> Tensor:
    """μ, on the model's device and in its precision. The model must be in evaluation mode."""
    like = model.gaussian.mu.weight
    device = Device(like.device.type, "float32")
    with torch.no_grad():
        chunks = (build.inputs(x[at : at + _CHUNK], device) for at in range(0, len(x), _CHUNK))
        return torch.cat([model.encode(chunk.to(like.dtype))[0] for chunk in chunks])


def trained(recipe: Recipe, data: Dataset, device: Device) -> GDVM:
    """The model after the whole recipe: on the CPU, and with no tie to the trainer."""
    trainer = Trainer(recipe, device, data=data)
    _advance(trainer, recipe.epochs)
    _loss(trainer, data)
    model = build.network(trainer.recipe, data.input_shape, len(data.classes))
    model.load_state_dict(trainer.model.state_dict())
    return model.eval()


def trials(
    recipe: Recipe, betas: Sequence[float], data: Dataset, device: Device, *, stop_early: bool
) -> list[Trial]:
    """Try each β on the same held-out fifth of the pool, from the same initial weights."""
    order = stratified_order(data.pool.y, np.random.default_rng(recipe.seed))
    # The order begins with one example of every class, so each class is still trained on.
    held = min(round(_HELD_OUT_SHARE * len(order)), _MOST_HELD_OUT)
    kept = max(len(order) - held, len(data.classes) if data.task == "multiclass" else 1)
    fold = replace(
        data, pool=data.pool.take(order[:kept]), validation=data.pool.take(order[-held:])
    )
    # A cycle cannot be stopped early. At a constant rate, half the epochs cover the same ground.
    stretch = 2 if stop_early else 1
    if stop_early:
        recipe = replace(recipe, schedule="constant", epochs=recipe.epochs // stretch)
    recipes = (replace(recipe, beta=beta, n_train=kept) for beta in betas)
    found = (_trial(Trainer(tried, device, data=fold), fold, stop_early) for tried in recipes)
    return [trial._replace(epochs=stretch * trial.epochs) for trial in found]


def _trial(trainer: Trainer, data: Dataset, stop_early: bool) -> Trial:
    recipe = trainer.recipe
    gap = math.ceil(_LOOK_EVERY / recipe.steps_per_epoch) if stop_early else recipe.epochs
    best = Trial(recipe.beta, 0, math.inf)
    for epoch in (*range(gap, recipe.epochs, gap), recipe.epochs):
        _advance(trainer, epoch)
        if (loss := _loss(trainer, data)) < best.loss - _PROGRESS:
            best = Trial(recipe.beta, epoch, loss)
        if epoch - best.epochs >= max(_PATIENCE / recipe.steps_per_epoch, best.epochs / 2, 3):
            break
    return best


def _advance(trainer: Trainer, epoch: int) -> None:
    while trainer.steps_done < epoch * trainer.recipe.steps_per_epoch:
        trainer.step()


def _loss(trainer: Trainer, data: Dataset) -> float:
    """Unlike a frame, this measures no separation, which would cost more than the training."""
    x, y = data.validation
    model = trainer.model.eval()
    with torch.no_grad():
        outputs = model.head(encoded(model, x)).cpu()
    targets = torch.tensor(y, dtype=outputs.dtype if y.ndim == 2 else torch.int64)
    loss = float(LOSSES[data.task](outputs, targets))
    if not loss < _DIVERGED_LOSS:  # Also true of NaN.
        rate = trainer.recipe.learning_rate
        raise TrainingError(f"The loss diverged. Lower the learning rate from {rate:g}.")
    return loss
