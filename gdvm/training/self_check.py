"""Checking that a GPU trains a network as the CPU does, on one small batch."""

import math

import numpy as np
from torch import Tensor

from gdvm.data.dataset import Dataset, Split
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe
from gdvm.training.trainer import Trainer

_EXAMPLES, _CLASSES = 16, ("a", "b", "c", "d")
_LOSS_TOLERANCE = 0.01
# Rounding alone can switch a ReLU, which moves a gradient by a few percent at most.
_GRADIENT_TOLERANCE = 0.1


def _first_step(network: str, device: Device) -> tuple[float, float, list[Tensor]]:
    """The batch's loss before and after the step, and each weight's gradient."""
    pixels = np.random.default_rng(0).integers(256, size=(_EXAMPLES, 3, 16, 16), dtype=np.uint8)
    batch = Split(pixels, np.arange(_EXAMPLES) % len(_CLASSES))
    # Dropout's masks follow the order in memory, which differs between the devices.
    recipe = Recipe(network=network, n_train=_EXAMPLES, dropout=0.0, learning_rate=1e-4)
    trainer = Trainer(recipe, device, data=Dataset(_CLASSES, batch, batch, batch))
    trainer.step()
    metrics = trainer.frame().metrics
    gradients = [p.grad.cpu() for p in trainer.model.parameters() if p.grad is not None]
    return metrics["train_loss"], metrics["loss"], gradients


def disagreement(network: str, device: Device) -> str:
    """Say what the device gets wrong, or return "" if it agrees with the CPU.

    The device must sample its random numbers on the CPU.
    """
    *losses, gradients = _first_step(network, Device("cpu", "float32"))
    try:
        *device_losses, device_gradients = _first_step(network, device)
    except (RuntimeError, TypeError) as error:
        message = str(error).partition("\n")[0]
        return f"a trial step on it failed ({message})"
    for expected, actual in zip(gradients, device_gradients, strict=True):
        if not (actual - expected).norm() <= _GRADIENT_TOLERANCE * expected.norm() + 1e-6:
            return "its gradients differ from the CPU’s"
    pairs = zip(losses, device_losses, strict=True)
    if not all(math.isclose(*pair, rel_tol=_LOSS_TOLERANCE) for pair in pairs):
        return "its loss differs from the CPU’s"
    return ""
