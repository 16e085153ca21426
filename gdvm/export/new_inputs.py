"""What the Lab's "Test an input" gives its networks: altered examples and unfamiliar inputs."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gdvm.data import catalogue, own
from gdvm.export import digits, saved

MOST_NOISE = 2
_MOST_UNFAMILIAR = 200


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
    """One input, turned clockwise: an image about its middle, a point about that of `known`."""
    if not (degrees and can_rotate(known)):
        return x
    if x.ndim == 1:
        cos, sin, centre = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), known.mean(0)
        turned: NDArray[Any] = centre + (x - centre) @ np.array([[cos, -sin], [sin, cos]])
        return turned.astype(x.dtype)
    # The corners that come into view take the colour of the image's edge.
    grounds = np.median(np.hstack([x[:, 0], x[:, -1], x[:, :, 0], x[:, :, -1]]), axis=1)
    channels = [
        Image.fromarray(channel).rotate(-degrees, Image.Resampling.BICUBIC, fillcolor=int(ground))
        for channel, ground in zip(x, grounds, strict=True)
    ]
    return np.array(channels)


def noisy(x: NDArray[Any], amount: float, known: NDArray[Any]) -> NDArray[Any]:
    """One input plus Gaussian noise of `amount` times the standard deviation of `known`.

    The noise is always the same sample, so that the point moves smoothly with the amount.
    """
    if not amount:
        return x
    noise = amount * np.random.default_rng(0).standard_normal(x.shape)
    if x.ndim == 1:
        moved: NDArray[Any] = x + noise * known.std(axis=0)
    else:
        moved = np.rint(x + noise * known[:50].std()).clip(0, 255)
    return moved.astype(x.dtype)


def unfamiliar(data: str, known: NDArray[Any]) -> UnfamiliarInputs:
    """Inputs of the shape of the `known` ones, which belong to none of the data set's classes."""
    if known.ndim == 4:
        title, source = ("clothes", "fashion") if can_draw(data) else ("digits", "mnist")
        channels, height, width = known.shape[1:]
        images = catalogue.load(f"{source}-small").test.x[:_MOST_UNFAMILIAR, 0]
        fitted = np.array([Image.fromarray(image).resize((width, height)) for image in images])
        return UnfamiliarInputs(title, fitted[:, None].repeat(channels, axis=1))
    rng = np.random.default_rng(0)
    if known.shape[1] > 2:  # Each feature keeps its values, and loses its ties to the others.
        return UnfamiliarInputs("shuffled features", rng.permuted(known, axis=0)[:_MOST_UNFAMILIAR])
    centre, angles = known.mean(axis=0), rng.uniform(0, 2 * np.pi, _MOST_UNFAMILIAR)
    radius = 1.5 * np.linalg.norm(known - centre, axis=1).max()
    ring = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return UnfamiliarInputs("a ring round the data", ring.astype(known.dtype))
