"""The named trunks, the paper's head, and their initial weights."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from gdvm.model.layers import Dropout, FlattenPixels, Trunk

FEATURES = 128

Shape = tuple[int, ...]


def _halved(size: int, times: int) -> int:
    return math.ceil(size / (1 << times))


def small(shape: Shape, dropout: Callable[[], Dropout]) -> Trunk:
    """Two strided convolutions and a dense layer: quick enough to watch."""
    channels, height, width = shape
    return Trunk(
        nn.Conv2d(channels, 16, 5, stride=2, padding=2),
        nn.ReLU(inplace=True),
        nn.Conv2d(16, 32, 3, stride=2, padding=1),
        nn.ReLU(inplace=True),
        FlattenPixels(),
        dropout(),
        nn.Linear(32 * _halved(height, 2) * _halved(width, 2), FEATURES),
        nn.ReLU(inplace=True),
    )


def paper_mnist(shape: Shape, dropout: Callable[[], Dropout]) -> Trunk:
    """The paper's MNIST trunk. Its only dropout is in the head."""
    channels, height, width = shape
    return Trunk(
        nn.ZeroPad2d((0, 1, 0, 1)),
        nn.Conv2d(channels, 1, 2),
        nn.ReLU(inplace=True),
        nn.Conv2d(1, 64, 2, stride=2),
        nn.ReLU(inplace=True),
        nn.Conv2d(64, 64, 3, padding=1),
        nn.ReLU(inplace=True),
        nn.Conv2d(64, 64, 3, padding=1),
        nn.ReLU(inplace=True),
        FlattenPixels(),
        nn.Linear(64 * (height // 2) * (width // 2), FEATURES),
        nn.ReLU(inplace=True),
    )


def mlp(shape: Shape, dropout: Callable[[], Dropout]) -> Trunk:
    """Three dense layers, for inputs of any shape."""
    return Trunk(
        nn.Flatten(),
        nn.Linear(math.prod(shape), FEATURES),
        nn.ReLU(inplace=True),
        nn.Linear(FEATURES, FEATURES),
        nn.ReLU(inplace=True),
        dropout(),
        nn.Linear(FEATURES, FEATURES),
        nn.ReLU(inplace=True),
    )


TRUNKS = {"small": small, "paper-mnist": paper_mnist, "mlp": mlp}


def head(latent_dim: int, n_outputs: int, dropout: Callable[[], Dropout]) -> nn.Sequential:
    """The paper's Φ. With no activation between its layers, it is affine in evaluation mode."""
    return nn.Sequential(nn.Linear(latent_dim, 128), dropout(), nn.Linear(128, n_outputs))


@torch.no_grad()
def fold(affine: nn.Module, latent_dim: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """W (outputs, latent_dim) and b (outputs,) such that affine(z) = z·Wᵀ + b."""
    bias = affine(torch.zeros(1, latent_dim, device=device))[0]
    return (affine(torch.eye(latent_dim, device=device)) - bias).T, bias


@torch.no_grad()
def initialise(model: nn.Module, generator: torch.Generator) -> None:
    """Glorot weights and zero biases, drawn from `generator` alone."""
    for layer in model.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d):
            nn.init.xavier_uniform_(layer.weight, generator=generator)
            if layer.bias is not None:
                layer.bias.zero_()
            if isinstance(layer, nn.Conv2d) and layer.out_channels == 1:
                # A lone ReLU channel with negative weights would never pass a pixel or a gradient.
                layer.weight.abs_()
