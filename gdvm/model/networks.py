"""The named networks and their initial weights."""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from gdvm.model.layers import (
    BatchNorm,
    Dropout,
    FlattenPixels,
    MeanOverPixels,
    Residual,
    Trunk,
    UnitReLU,
    Whitening,
)
from gdvm.model.winograd import Conv3x3

Shape = tuple[int, ...]
NewDropout = Callable[[], Dropout]


def _halved(size: int, times: int) -> int:
    return math.ceil(size / (1 << times))


def _dense(*widths: int) -> list[nn.Module]:
    pairs = ((nn.Linear(*sizes), nn.ReLU(inplace=True)) for sizes in pairwise(widths))
    return [layer for pair in pairs for layer in pair]


def small(shape: Shape, dropout: NewDropout) -> Trunk:
    """Two strided convolutions and a dense layer, which train in seconds."""
    channels, height, width = shape
    return Trunk(
        nn.Conv2d(channels, 16, 5, stride=2, padding=2),
        nn.ReLU(inplace=True),
        nn.Conv2d(16, 32, 3, stride=2, padding=1),
        nn.ReLU(inplace=True),
        FlattenPixels(),
        dropout(),
        *_dense(32 * _halved(height, 2) * _halved(width, 2), 128),
    )


def mlp(shape: Shape, dropout: NewDropout) -> Trunk:
    """Three dense layers, for inputs of any shape."""
    return Trunk(nn.Flatten(), *_dense(math.prod(shape), 128, 128), dropout(), *_dense(128, 128))


def wide(shape: Shape, dropout: NewDropout) -> Trunk:
    """One broad dense layer between two dropouts, for ready-made features."""
    return Trunk(nn.Flatten(), dropout(), *_dense(math.prod(shape), 512), dropout())


def paper_mnist(shape: Shape, dropout: NewDropout) -> Trunk:
    """The paper's MNIST trunk. That network's only dropout is in the head."""
    channels, height, width = shape
    return Trunk(
        nn.ZeroPad2d((0, 1, 0, 1)),
        nn.Conv2d(channels, 1, 2),
        nn.ReLU(inplace=True),
        nn.Conv2d(1, 64, 2, stride=2),
        nn.ReLU(inplace=True),
        Conv3x3(64, 64),
        nn.ReLU(inplace=True),
        Conv3x3(64, 64),
        nn.ReLU(inplace=True),
        FlattenPixels(),
        *_dense(64 * (height // 2) * (width // 2), 128),
    )


def paper_cifar10(shape: Shape, dropout: NewDropout) -> Trunk:
    channels, height, width = shape

    def block(first: nn.Conv2d) -> list[nn.Module]:
        second = Conv3x3(first.out_channels, first.out_channels)
        # ReLU and the maximum commute, and after the pool there is a quarter as much to do.
        return [first, nn.ReLU(inplace=True), dropout(), second, nn.MaxPool2d(2), nn.ReLU()]

    return Trunk(
        nn.ZeroPad2d((0, 1, 0, 1)),
        *block(nn.Conv2d(channels, 32, 2)),
        *block(Conv3x3(32, 64)),
        *block(Conv3x3(64, 128)),
        FlattenPixels(),
        dropout(),
        *_dense(128 * (height // 8) * (width // 8), 1024),
    )


def _normalised(convolution: nn.Conv2d, *pool: nn.Module) -> list[nn.Module]:
    convolution.bias = None  # Normalisation would cancel it.
    return [convolution, *pool, BatchNorm(convolution.out_channels), nn.ReLU(inplace=True)]


def best_grey(shape: Shape, dropout: NewDropout) -> Trunk:
    """Five normalised convolutions, three of them strided."""
    return Trunk(
        *_normalised(nn.Conv2d(shape[0], 24, 5, stride=2, padding=2)),
        *_normalised(nn.Conv2d(24, 48, 3, stride=2, padding=1)),
        *_normalised(Conv3x3(48, 48)),
        *_normalised(nn.Conv2d(48, 96, 3, stride=2, padding=1)),
        *_normalised(Conv3x3(96, 96)),
        MeanOverPixels(),
        dropout(),
    )


def best_colour(shape: Shape, dropout: NewDropout) -> Trunk:
    """Whitened patches, then three pooled stages of normalised convolutions."""
    pool = nn.MaxPool2d(2, ceil_mode=min(shape[1:]) < 16)  # Leave tiny images a pixel.
    return Trunk(
        Whitening(shape[0]),
        *_normalised(Conv3x3(8 * shape[0], 32), pool),
        *_normalised(Conv3x3(32, 32)),
        *_normalised(Conv3x3(32, 64), pool),
        Residual(*_normalised(Conv3x3(64, 64)), *_normalised(Conv3x3(64, 64))),
        *_normalised(Conv3x3(64, 128), pool),
        *_normalised(Conv3x3(128, 128)),
        MeanOverPixels(),
        dropout(),
    )


def paper_nuswide(shape: Shape, dropout: NewDropout) -> Trunk:
    """The paper's NUS-WIDE trunk, for AlexNet's 4,096 features. It has no dropout."""
    return Trunk(nn.Flatten(), *_dense(math.prod(shape), 4096, 4096, 1024))


def paper_awa(shape: Shape, dropout: NewDropout) -> Trunk:
    """The paper's AwA trunk, for GoogLeNet's 1,024 features. It has no dropout."""
    return Trunk(nn.Flatten(), *_dense(math.prod(shape), 1024, 512))


class Network(NamedTuple):
    trunk: Callable[[Shape, NewDropout], Trunk]
    features: int
    hidden: int | None
    """The width of the head's first layer, if it has two."""

    def head(
        self, latent_dim: int, n_outputs: int, dropout: NewDropout, *, unit: bool = False
    ) -> nn.Sequential:
        """The paper's Φ, which has no activation between its layers.

        With `unit`, it ends as the paper's zero-shot head does.
        """
        layers = nn.Sequential()
        if self.hidden:
            layers.extend([nn.Linear(latent_dim, self.hidden), dropout()])
        layers.append(nn.Linear(self.hidden or latent_dim, n_outputs))
        return layers.append(UnitReLU()) if unit else layers


NETWORKS = {
    "small": Network(small, 128, 128),
    "mlp": Network(mlp, 128, 128),
    "wide": Network(wide, 512, None),
    "paper-mnist": Network(paper_mnist, 128, 128),
    "paper-cifar10": Network(paper_cifar10, 1024, 512),
    "best-grey": Network(best_grey, 96, None),
    "best-colour": Network(best_colour, 128, None),
    "paper-nuswide": Network(paper_nuswide, 1024, None),
    "paper-awa": Network(paper_awa, 512, None),
}


@torch.no_grad()
def fold(head: nn.Module, latent_dim: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """W (outputs, latent_dim) and b such that the head, up to any UnitReLU, gives z·Wᵀ + b."""
    affine = nn.Sequential(*(layer for layer in head.children() if isinstance(layer, nn.Linear)))
    bias = affine(torch.zeros(1, latent_dim, device=device))[0]
    return (affine(torch.eye(latent_dim, device=device)) - bias).T, bias


@torch.no_grad()
def initialise(model: nn.Module, generator: torch.Generator) -> None:
    """Glorot weights and zero biases, sampled from `generator` alone."""
    for layer in model.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d):
            nn.init.xavier_uniform_(layer.weight, generator=generator)
            if layer.bias is not None:
                layer.bias.zero_()
            if isinstance(layer, nn.Conv2d) and layer.out_channels == 1:
                # A lone ReLU channel with negative weights would never pass a pixel or a gradient.
                layer.weight.abs_()


@torch.no_grad()
def initialise_zero_shot(head: nn.Module) -> None:
    """Start the head's last layer with zero weights.

    Training corrects the output only where the seen classes' vectors vary. With long vectors, a
    random start would remain as noise in all other directions, and drown the unseen classes.
    """
    *_, last = (layer for layer in head.children() if isinstance(layer, nn.Linear))
    last.weight.zero_()
    if any(isinstance(layer, UnitReLU) for layer in head.children()):
        # A ReLU at zero passes no gradient. This bias has unit length, as the targets have.
        last.bias.fill_(last.out_features**-0.5)
