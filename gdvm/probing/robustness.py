"""The probes of robustness: how an arm's points move, and its score falls, as inputs are altered.

assets/web/live/robustness.js shows their results.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gdvm.analysis import input_plane
from gdvm.analysis.separation import Floats
from gdvm.data import own
from gdvm.errors import InputError
from gdvm.export import new_inputs
from gdvm.model import attack
from gdvm.model.gdvm import GDVM
from gdvm.probing.encoding import as_tensor, encode, view_axes
from gdvm.probing.job import trained_model
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.spec.perturbations import PERTURBATIONS, accuracy_titles
from gdvm.storage.files import Arrays, Record
from gdvm.views import points, wire

_LARGEST_BYTE = 127


def valid_range(x: Tensor) -> tuple[Tensor, Tensor]:
    """Pixels lie between 0 and 1, and a feature between its least and greatest value in `x`."""
    if x.ndim == 4:
        return torch.tensor(0.0), torch.tensor(1.0)
    return x.amin(dim=0), x.amax(dim=0)


def altered(name: str, model: GDVM, x: NDArray[Any], y: NDArray[Any]) -> Iterator[Tensor]:
    """The inputs at each positive strength of a perturbation."""
    strengths = PERTURBATIONS[name].strengths[1:]
    if name == "attack":
        inputs = as_tensor(x)
        # In evaluation mode the model predicts at μ, as it does when it is scored.
        return attack.attacks(model, inputs, torch.tensor(y), strengths, valid_range(inputs))
    alter = new_inputs.noisy if name == "noise" else new_inputs.rotated
    return (as_tensor(alter(x, strength, x)) for strength in strengths)


def _check_applies(name: str, held_out: points.Points) -> None:
    if name == "attack" and held_out.task.name != "multiclass":
        raise InputError("The attack works on multi-class data only. Choose noise.")
    if name == "rotation" and not new_inputs.can_rotate(held_out.shown.x):
        raise InputError("Only images and points in a plane can be rotated. Choose noise.")


def _unit(moves: Floats) -> float:
    """The length in which the moves fit into a byte each."""
    return float(np.abs(moves).max()) / _LARGEST_BYTE or 1.0


def _curve(name: str, store: Store, arm: Arm) -> Iterator[tuple[Arrays, Record]]:
    """Yields a longer result after each strength, beginning with strength 0.

    `moves_N`, `span_moves_N` and `input_moves_N` hold how far the points have moved at the Nth
    strength: in the panel's plane, in the span of the class means, and in the plane of the inputs.
    Each is counted in its entry of `units[N]`.
    """
    held_out = points.of(arm)
    _check_applies(name, held_out)
    model, task, (x, y) = trained_model(store, arm), held_out.task, held_out.shown
    graded, axes = task.graded(y), view_axes(store, arm)
    # A user's images stay out of the result, since a site may publish it.
    shows_example = x.ndim == 4 and not own.is_own(arm.recipe.data)
    arrays: Arrays = {}
    scores, predictions, units = [], [], []
    for n, inputs in enumerate(chain([as_tensor(x)], altered(name, model, x, y))):
        encoded = encode(model, inputs)
        if n == 0:
            unaltered_mu = encoded.mu
        moves = {"moves": (encoded.mu - unaltered_mu) @ axes.plane}
        if axes.span is not None:
            moves["span_moves"] = (encoded.mu - unaltered_mu) @ axes.span
        if input_plane.applies(task, x):
            moves["input_moves"] = inputs.numpy() - x
        units.append({part: _unit(move) for part, move in moves.items()})
        for part, move in moves.items():
            arrays[f"{part}_{n}"] = np.rint(move / units[n][part]).astype(np.int8, order="C")
        if shows_example:
            pixels = (255 * inputs[0]).round().permute(1, 2, 0).expand(-1, -1, 3)
            arrays[f"example_{n}"] = pixels.numpy().astype(np.uint8, order="C")
        predicted = task.decide(encoded.outputs, y)
        scores.append(task.scores(predicted[graded], y[graded])[task.metric])
        predictions.append(wire.labels(predicted))
        named = zip(accuracy_titles(name), scores[1:], strict=False)
        record = {
            "strengths": PERTURBATIONS[name].strengths,
            "wording": PERTURBATIONS[name].wording,
            "scores": scores,
            "predicted": predictions,
            "units": units,
            "exampleWidth": x.shape[-1],
            "values": dict(named) if task.metric == "accuracy" else {},
        }
        yield arrays, record


def under_noise(store: Store, arm: Arm) -> Iterator[tuple[Arrays, Record]]:
    return _curve("noise", store, arm)


def under_rotation(store: Store, arm: Arm) -> Iterator[tuple[Arrays, Record]]:
    return _curve("rotation", store, arm)


def under_attack(store: Store, arm: Arm) -> Iterator[tuple[Arrays, Record]]:
    return _curve("attack", store, arm)
