"""The parts a recipe describes: random streams, inputs, the model and its optimiser."""

from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from gdvm.data.dataset import Dataset
from gdvm.model import networks
from gdvm.model.gdvm import GDVM
from gdvm.model.layers import Dropout
from gdvm.training.devices import Device
from gdvm.training.examples import stream_seed
from gdvm.training.recipe import Recipe


def generator(recipe: Recipe, stream: str, device: str = "cpu") -> torch.Generator:
    return torch.Generator(device).manual_seed(stream_seed(recipe.seed, stream))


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
    network = networks.NETWORKS[recipe.network]
    outputs = len(data.classes) if data.attributes is None else data.attributes.shape[1]
    # Layers draw default weights from the global generator; leave it as the caller had it.
    with torch.random.fork_rng(devices=[]):
        trunk = network.trunk(data.input_shape, dropout)
        built = GDVM(
            trunk,
            network.head(recipe.latent_dim, outputs, dropout, unit=recipe.head == "relu"),
            features=network.features,
            latent_dim=recipe.latent_dim,
            beta=recipe.beta,
            stochastic=recipe.variant != "cnn",
            kl_reduction=recipe.kl_reduction,
            generator=noise,
            latent_relu=recipe.latent_relu,
        )
    networks.initialise(built, generator(recipe, "weights"))
    trunk.in_bfloat16 = device.for_data(data).precision == "bfloat16"
    built.to(device.kind, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return built


def optimizer(recipe: Recipe, built: GDVM) -> torch.optim.Optimizer:
    parameters, rate, decay = built.parameters(), recipe.learning_rate, recipe.weight_decay
    if recipe.optimizer == "rmsprop":  # It has no fused kernel.
        return torch.optim.RMSprop(parameters, rate, alpha=0.9, weight_decay=decay, foreach=True)
    if recipe.optimizer == "sgd":
        return torch.optim.SGD(parameters, rate, momentum=0.9, weight_decay=decay, fused=True)
    return torch.optim.Adam(parameters, rate, weight_decay=decay, fused=True)
