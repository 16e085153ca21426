"""Build the random streams, the input tensors and the model that a recipe describes."""

from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from gdvm.data.dataset import Dataset
from gdvm.model import networks
from gdvm.model.gdvm import GDVM, CNNMethod, GDVMMethod, GSNNMethod, Method, PullMethod, Shapes
from gdvm.model.layers import Dropout, Trunk
from gdvm.model.vae import VAEMethod
from gdvm.training import global_random
from gdvm.training.devices import Device
from gdvm.training.examples import stream_seed
from gdvm.training.own import running
from gdvm.training.recipe import Recipe

METHODS: dict[str, type[Method]] = {
    "cnn": CNNMethod,
    "gsnn": GSNNMethod,
    "pull": PullMethod,
    "vae": VAEMethod,
    "gdvm": GDVMMethod,
}
"""The method that trains each kind of arm in gdvm/spec/arms.py."""


def generator(recipe: Recipe, stream: str, device: str = "cpu") -> torch.Generator:
    return torch.Generator(device).manual_seed(stream_seed(recipe.seed, stream))


def batch_device(device: Device) -> Device:
    """The device on which batches are picked and augmented, and random numbers are sampled.

    For Apple's GPU that is the CPU. Before PyTorch 2.13 it lacks the `random_` of our dropout and
    the `grid_sample` of our augmentation.
    """
    return device._replace(kind="cpu") if device.kind == "mps" else device


def to_device(x: Tensor, device: Device) -> Tensor:
    """Move a batch from `batch_device` to the device that trains.

    On Apple's GPU, channels come first: batch normalisation gives wrong gradients otherwise.
    """
    return x.clone(memory_format=torch.contiguous_format).to("mps") if device.kind == "mps" else x


def inputs(x: NDArray[Any], device: Device) -> Tensor:
    """Inputs as the networks take them: on the device, pixels from 0 to 1, channels last."""
    if device != batch_device(device):
        return to_device(inputs(x, batch_device(device)), device)
    tensor = torch.tensor(x, device=device.kind)
    if tensor.ndim != 4:
        return tensor
    return tensor.float().div_(255).contiguous(memory_format=torch.channels_last)


def _method(recipe: Recipe, shapes: Shapes) -> Method:
    if recipe.variant in METHODS:
        return METHODS[recipe.variant](shapes, **dict(recipe.arguments))
    return running.method(recipe, shapes)


def network(
    recipe: Recipe,
    input_shape: tuple[int, ...],
    n_outputs: int,
    masks: torch.Generator | None = None,
    noise: torch.Generator | None = None,
    method: Method | None = None,
) -> GDVM:
    """A resolved recipe's model on the CPU, with its initial weights.

    `method` stands in for the recipe's own.
    """
    dropout = partial(Dropout, recipe.dropout, masks)
    parts = networks.NETWORKS[recipe.network]
    shapes = Shapes(input_shape, recipe.latent_dim, n_outputs)
    # Layers sample default weights from the global generator. Only the method's keep them.
    with global_random.seeded(stream_seed(recipe.seed, "method")):
        if method is None:
            method = _method(recipe, shapes)
        built = GDVM(
            parts.trunk(input_shape, dropout),
            parts.head(recipe.latent_dim, n_outputs, dropout, unit=recipe.head == "relu"),
            features=parts.features,
            latent_dim=recipe.latent_dim,
            beta=recipe.beta,
            method=method,
            kl_reduction=recipe.kl_reduction,
            generator=noise,
            latent_relu=recipe.latent_relu,
        )
    shared_by_all_arms = torch.nn.ModuleList([built.trunk, built.gaussian, built.head])
    networks.initialise(shared_by_all_arms, generator(recipe, "weights"))
    torch.nn.init.constant_(built.gaussian.log_var.bias, recipe.initial_log_var)
    return built


def model(
    recipe: Recipe, data: Dataset, device: Device, masks: torch.Generator, noise: torch.Generator
) -> GDVM:
    outputs = len(data.classes) if data.attributes is None else data.attributes.shape[1]
    built = network(recipe, data.input_shape, outputs, masks, noise)
    if data.task == "zeroshot":
        networks.initialise_zero_shot(built.head)
    assert isinstance(built.trunk, Trunk)
    built.trunk.in_bfloat16 = device.for_data(data).precision == "bfloat16"
    layout = torch.contiguous_format if device.kind == "mps" else torch.channels_last
    built.to(device.kind, memory_format=layout)  # type: ignore[call-overload]
    return built
