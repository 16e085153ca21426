"""The recipe's optimiser, over torch's update functions.

torch's optimiser classes import its compiler, which would double the time a worker takes to start.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.rmsprop import rmsprop
from torch.optim.sgd import sgd

from gdvm.training import muon
from gdvm.training.recipe import Recipe

_ADAM = ("exp_avg", "exp_avg_sq", "step")
_SLOTS = {"sgd": ("momentum_buffer",), "rmsprop": ("square_avg", "step")}


class Optimizer:
    """An optimiser whose state changes only in place, so that a captured CUDA step stays valid."""

    def __init__(self, recipe: Recipe, weights: Iterable[Tensor]) -> None:
        self._name, self._decay, self._weights = recipe.optimizer, recipe.weight_decay, [*weights]
        self._slots = _SLOTS.get(self._name, _ADAM)
        self._on_cuda = self._weights[0].is_cuda
        # Without a fused kernel, torch counts steps on the CPU unless they are captured.
        counter = "cpu" if self._name == "rmsprop" and not self._on_cuda else None
        self.state = {
            f"{index}/{slot}": (
                weight.new_zeros((), device=counter) if slot == "step" else torch.zeros_like(weight)
            )
            for index, weight in enumerate(self._weights)
            for slot in self._slots
        }

    @torch.no_grad()
    def descend(self, rate: float | Tensor) -> None:
        rows = []
        for index, weight in enumerate(self._weights):
            grad = weight.grad
            slots = [self.state[f"{index}/{slot}"] for slot in self._slots]
            if grad is not None and self._name == "muon" and weight.ndim == 4:
                muon.update_filters(weight, grad, slots[0], rate, self._decay)
            elif grad is not None:
                rows.append((weight, grad, *slots))
        weights, grads, *columns = map(list, zip(*rows, strict=True))
        options: dict[str, Any]
        shared: dict[str, Any] = {"lr": rate, "weight_decay": self._decay, "maximize": False}
        if self._name == "sgd":
            options = {"momentum": 0.9, "dampening": 0.0, "nesterov": False, "fused": True}
            sgd(weights, grads, columns[0], **shared, **options)
            return
        shared |= {"eps": 1e-8, "capturable": self._on_cuda}
        if self._name == "rmsprop":
            options = {"alpha": 0.9, "momentum": 0.0, "centered": False, "foreach": True}
            rmsprop(weights, grads, columns[0], [], [], columns[1], **shared, **options)
        else:
            options = {"beta1": 0.9, "beta2": 0.999, "amsgrad": False, "fused": True}
            options["decoupled_weight_decay"] = self._name != "adam"
            adam(weights, grads, columns[0], columns[1], [], columns[2], **shared, **options)
