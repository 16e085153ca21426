"""Convert image arrays of any usual layout and range to the form that the networks take."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from gdvm.errors import InputError

_OTHER_SCALE = 16  # New images this many times brighter or darker are on another scale.


def _checked(images: Any) -> NDArray[Any]:
    array: NDArray[Any] = check_array(images, allow_nd=True, ensure_2d=False, input_name="X")
    if array.ndim > 4 or not array.size:
        raise InputError(
            f"Images must have shape (n, H, W), (n, H, W, C) or (n, C, H, W); got {array.shape}."
        )
    return array


class ImageEncoder:
    """Remembers the shape and the scale of the training images.

    Bytes run from black at 0 to white at 255. For any other type, the training images' own
    extremes stand for black and white.
    """

    def __init__(self, training: Any) -> None:
        images = _checked(training)
        self.shape: tuple[int, ...] = images.shape[1:]
        self.black, self.white = 0.0, 255.0
        if images.dtype != np.uint8:
            self.black, self.white = float(images.min()), float(images.max())
        self._peak = max(abs(float(images.min())), abs(float(images.max())))
        self._whole = images.dtype.kind in "iu"

    def transform(self, new: Any) -> NDArray[Any]:
        """Convert images to the shape (n, C, H, W) and the range 0 to 255."""
        images = _checked(new)
        if images.shape[1:] != self.shape:
            raise InputError(
                f"X has shape {images.shape}, but the classifier was fitted on images of shape "
                f"{self.shape}. Pass (n, {', '.join(map(str, self.shape))})."
            )
        self._check_scale(images)
        if images.ndim == 3:
            images = images[:, None]
        elif self.shape[-1] <= self.shape[0]:  # The shorter outer axis holds the channels.
            images = images.transpose(0, 3, 1, 2)
        if images.dtype == np.uint8 and (self.black, self.white) == (0, 255):
            return images.copy()
        scaled = images.astype(np.float32, order="C")
        scaled -= self.black
        scaled *= 255 / (self.white - self.black or 1)
        return scaled

    def _check_scale(self, images: NDArray[Any]) -> None:
        low, high = float(images.min()), float(images.max())
        peak = max(abs(low), abs(high))
        # A dark picture alone is no mistake. Fractions in place of whole numbers are.
        divided = self._whole and images.dtype.kind == "f" and 0 < peak <= 1
        if peak > _OTHER_SCALE * self._peak or (divided and self._peak > _OTHER_SCALE):
            raise InputError(
                f"These pixels run from {low:g} to {high:g}, but those in training ran from "
                f"{self.black:g} to {self.white:g}. Scale them as the training images were."
            )
