"""The new inputs that the Lab gives its networks: altered examples and unfamiliar inputs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gdvm.data import catalogue, own
from gdvm.export import digits, saved

MOST_NOISE = 2


class UnfamiliarInputs(NamedTuple):
    title: str
    x: NDArray[Any]


def can_draw(data: str) -> bool:
    """Whether the data set's inputs are, or may be, digits as MNIST frames them."""
    small_grey = catalogue.load(data).input_shape == (1, digits.SIDE, digits.SIDE)
    return small_grey and (data in saved.DIGITS or own.is_own(data))


def can_rotate(known: NDArray[Any]) -> bool:
    """Images and points in a plane can be rotated, and longer feature vectors cannot."""
    return known.ndim == 4 or known.shape[1] == 2


def rotated(x: NDArray[Any], degrees: float, known: NDArray[Any]) -> NDArray[Any]:
    """The inputs, turned clockwise: images about their middle, points about that of `known`."""
    if not (degrees and can_rotate(known)):
        return x
    if x.ndim == 2:
        cos, sin, centre = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), known.mean(0)
        turned: NDArray[Any] = centre + (x - centre) @ np.array([[cos, -sin], [sin, cos]])
        return turned.astype(x.dtype)
    channels = x.reshape(-1, *x.shape[2:])
    # The corners that come into view take the colour of the image's edge.
    edges = [channels[:, 0], channels[:, -1], channels[:, :, 0], channels[:, :, -1]]
    images = [
        Image.fromarray(channel).rotate(-degrees, Image.Resampling.BICUBIC, fillcolor=int(ground))
        for channel, ground in zip(channels, np.median(np.hstack(edges), axis=1), strict=True)
    ]
    return np.array(images).reshape(x.shape)


def noisy(x: NDArray[Any], amount: float, known: NDArray[Any]) -> NDArray[Any]:
    """The inputs plus Gaussian noise of `amount` times the standard deviation of `known`.

    The noise is always the same sample, so that the points move smoothly with the amount.
    """
    if not amount:
        return x
    noise = amount * np.random.default_rng(0).standard_normal(x.shape)
    if x.ndim == 2:
        moved: NDArray[Any] = x + noise * known.std(axis=0)
    else:
        moved = np.rint(x + noise * known[:50].std()).clip(0, 255)
    return moved.astype(x.dtype)


def unfamiliar(data: str, known: NDArray[Any], count: int) -> UnfamiliarInputs:
    """Up to `count` inputs of the `known` ones' shape, which belong to none of the classes."""
    if known.ndim == 4:
        title, source = ("clothes", "fashion") if can_draw(data) else ("digits", "mnist")
        channels, height, width = known.shape[1:]
        images = catalogue.load(f"{source}-small").test.x[:count, 0]
        fitted = np.array([Image.fromarray(image).resize((width, height)) for image in images])
        return UnfamiliarInputs(title, fitted[:, None].repeat(channels, axis=1))
    rng = np.random.default_rng(0)
    if known.shape[1] > 2:  # Each feature keeps its values, and loses its ties to the others.
        return UnfamiliarInputs("shuffled features", rng.permuted(known, axis=0)[:count])
    centre, angles = known.mean(axis=0), rng.uniform(0, 2 * np.pi, count)
    radius = 1.5 * np.linalg.norm(known - centre, axis=1).max()
    ring = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return UnfamiliarInputs("a ring round the data", ring.astype(known.dtype))
