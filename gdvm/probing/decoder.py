"""The decoder probe: a small network that rebuilds the input from a finished arm's frozen z.

It shows what the encoder has kept, and is no part of any method. Every arm gets the same network,
examples, steps and random numbers. assets/web/live/decoder_network.js runs it in the browser.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d

from gdvm.data import catalogue
from gdvm.data.dataset import Split
from gdvm.model.decoder import Decoder
from gdvm.model.gaussian import GaussianLayer
from gdvm.model.gdvm import GDVM
from gdvm.probing.encoding import as_tensor
from gdvm.probing.job import trained_model
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.storage.files import Arrays, Record
from gdvm.training import examples, global_random
from gdvm.training.recipe import Recipe

EXAMPLES = 2000
_HIDDEN = 64
_STEPS, _BATCH, _LEARNING_RATE = 500, 64, 0.02
_LONGEST_SIDE = 32  # Larger images are rebuilt at this size.
_LEVELS = 31  # Weights are rounded to this many steps on either side of 0, which keeps them small.
_CHUNK = 250
_STEPS_IN_A_TURN = 50


def training_examples(recipe: Recipe) -> Split:
    """The examples that the probe is fitted on. None of them is held out.

    An arm with few examples of its own gets more of the training data, or the probe would overfit.
    """
    data = catalogue.load(recipe.data)
    available = examples.capacity(data, recipe.stage)
    if recipe.stage == "search":  # The examples after the arm's own are then the held-out ones.
        available = recipe.n_train
    return examples.training_set(replace(recipe, n_train=min(EXAMPLES, available), label_noise=0.0))


def _encode(model: GDVM, x: NDArray[Any]) -> Generator[None, None, tuple[Tensor, Tensor, Tensor]]:
    """μ, the log-variance, and the inputs as the probe is to rebuild them."""
    parts = []
    for start in range(0, len(x), _CHUNK):
        chunk = as_tensor(x[start : start + _CHUNK])
        mu, log_var = model.encode(chunk)
        if chunk.ndim == 4 and (longest := max(chunk.shape[2:])) > _LONGEST_SIDE:
            height, width = (max(1, side * _LONGEST_SIDE // longest) for side in chunk.shape[2:])
            chunk = adaptive_avg_pool2d(chunk, (height, width))
        parts.append((mu, log_var, chunk.contiguous()))
        yield
    mu, log_var, targets = (torch.cat(part) for part in zip(*parts, strict=True))
    return mu, log_var, targets


def _layers(decoder: Decoder) -> list[nn.Linear]:
    return [layer for layer in decoder.layers if isinstance(layer, nn.Linear)]


def _units(layer: nn.Linear) -> Tensor:
    """The step that the weights on each of the layer's inputs are rounded to."""
    return layer.weight.abs().amax(dim=0).clamp(min=1e-30) / _LEVELS


def _train(mu: Tensor, log_var: Tensor | None, x: Tensor) -> Generator[None, None, Decoder]:
    """Fit a decoder to z as the arm's own head sees it in training: sampled, if there is noise."""
    with global_random.seeded(0):
        decoder = Decoder(mu.shape[1], tuple(x.shape[1:]), _HIDDEN, leak=0)
    decoder.start_at_mean(x)
    # The arms' scales differ a hundredfold, so the probe reads z in standard deviations.
    noise_variance = 0 if log_var is None else log_var.exp().mean(dim=0)
    centre, scale = mu.mean(dim=0), (mu.var(dim=0, correction=0) + noise_variance + 1e-12).sqrt()
    optimizer = torch.optim.Adam(decoder.parameters(), _LEARNING_RATE, fused=True)
    generator = torch.Generator().manual_seed(0)
    for step, rows in enumerate(torch.randint(len(x), (_STEPS, _BATCH), generator=generator)):
        z = mu[rows]
        if log_var is not None:
            z = GaussianLayer.sample(z, log_var[rows], generator)
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min((step + 1) / 20, 1 - step / _STEPS)
        optimizer.zero_grad()
        decoder.error((z - centre) / scale, x[rows]).backward()
        optimizer.step()
        if step % _STEPS_IN_A_TURN == 0:
            yield
    decoder.requires_grad_(False)
    for layer in _layers(decoder):
        layer.weight.copy_((layer.weight / _units(layer)).round() * _units(layer))
    first = _layers(decoder)[0]
    first.weight.div_(scale)
    first.bias.sub_(first.weight @ centre)
    return decoder


def _packed(decoder: Decoder) -> Arrays:
    """Each layer's weights as whole multiples of its units, with a row for each input."""
    arrays: Arrays = {}
    for number, layer in enumerate(_layers(decoder)):
        multiples = (layer.weight / _units(layer)).round().to(torch.int8)
        arrays[f"weight{number}"] = multiples.T.contiguous().numpy()
        arrays[f"unit{number}"] = _units(layer).numpy()
        arrays[f"bias{number}"] = layer.bias.numpy()
    return arrays


def _class_means(x: Tensor, y: NDArray[Any], classes: NDArray[Any]) -> Tensor:
    """The mean training input of each of `classes`, or of all inputs for a class that has none."""
    means = {label: x[torch.tensor(y == label)].mean(dim=0) for label in np.unique(y)}
    mean_input = x.mean(dim=0)
    return torch.stack([means.get(label, mean_input) for label in classes])


def fit(store: Store, arm: Arm) -> Iterator[tuple[Arrays, Record] | None]:
    """The probe. Its errors are squared distances, as shares of the mean training input's."""
    model, recipe = trained_model(store, arm), arm.recipe
    training, held_out = training_examples(recipe), examples.shown(recipe)
    mu, log_var, x = yield from _encode(model, training.x)
    decoder = yield from _train(mu, log_var if model.stochastic else None, x)
    held_out_mu, _, held_out_x = yield from _encode(model, held_out.x)

    def error(rebuilt: Tensor) -> float:
        of_mean_input = float((x.mean(dim=0) - held_out_x).square().sum())
        return float((rebuilt - held_out_x).square().sum()) / max(of_mean_input, 1e-12)

    values = {"decoder_error": error(decoder(held_out_mu))}
    if training.y.ndim == 1:
        values["class_mean_error"] = error(_class_means(x, training.y, held_out.y))
    record = {"values": values, "examples": len(x), "shape": list(x.shape[1:])}
    # Nothing can be seen in a rebuilt vector, so for vectors there are only the errors.
    yield (_packed(decoder), record | {"needsMu": True}) if decoder.is_for_images else ({}, record)
