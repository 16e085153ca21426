"""The parts a recipe describes: random streams, examples, the model and its optimiser."""

from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gdvm.data.dataset import Dataset, Split
from gdvm.data.sampling import stratified_order, with_label_noise
from gdvm.model import networks
from gdvm.model.gdvm import GDVM
from gdvm.model.layers import Dropout
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe

# One independent stream per use, so that a variant which skips one leaves the others in step.
_STREAMS = ("subset", "labels", "weights", "order", "augment", "dropout", "noise")


def _seed(recipe: Recipe, stream: str) -> int:
    return int(np.random.SeedSequence([recipe.seed, _STREAMS.index(stream)]).generate_state(1)[0])


def generator(recipe: Recipe, stream: str, device: str = "cpu") -> torch.Generator:
    return torch.Generator(device).manual_seed(_seed(recipe, stream))


def training_set(recipe: Recipe, data: Dataset) -> Split:
    subset, labels = (np.random.default_rng(_seed(recipe, name)) for name in ("subset", "labels"))
    chosen = stratified_order(data.pool.y, subset)[: recipe.n_train]
    y = with_label_noise(data.pool.y[chosen], recipe.label_noise, len(data.classes), labels)
    return Split(data.pool.x[chosen], y)


def inputs(x: NDArray[Any], device: Device) -> Tensor:
    """Inputs as the networks take them: on the device, pixels from 0 to 1, channels last."""
    tensor = torch.tensor(x, device=device.kind)
    if tensor.ndim != 4:
        return tensor
    return tensor.float().div_(255).contiguous(memory_format=torch.channels_last)


def model(
    recipe: Recipe, data: Dataset, device: Device, masks: torch.Generator, noise: torch.Generator
) -> GDVM:
    dropout = partial(Dropout, recipe.dropout, masks)
    # Layers draw default weights from the global generator; leave it as the caller had it.
    with torch.random.fork_rng(devices=[]):
        trunk = networks.TRUNKS[recipe.network](data.input_shape, dropout)
        built = GDVM(
            trunk,
            networks.head(recipe.latent_dim, len(data.classes), dropout),
            features=networks.FEATURES,
            latent_dim=recipe.latent_dim,
            beta=recipe.beta,
            stochastic=recipe.variant != "cnn",
            kl_reduction=recipe.kl_reduction,
            generator=noise,
        )
    networks.initialise(built, generator(recipe, "weights"))
    trunk.in_bfloat16 = device.for_data(data).precision == "bfloat16"
    built.to(device.kind, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return built


def optimizer(recipe: Recipe, built: GDVM) -> torch.optim.Optimizer:
    parameters, rate = built.parameters(), recipe.learning_rate
    if recipe.optimizer == "rmsprop":  # It has no fused kernel.
        return torch.optim.RMSprop(parameters, rate, alpha=0.9, foreach=True)
    if recipe.optimizer == "sgd":
        return torch.optim.SGD(parameters, rate, momentum=0.9, fused=True)
    return torch.optim.Adam(parameters, rate, fused=True)
