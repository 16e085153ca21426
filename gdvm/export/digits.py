"""Digits framed as MNIST's are: fitted into 20 pixels, with their mass in the middle of 28."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from gdvm.errors import InputError
from gdvm.plots.thumbnails import png

SIDE, BOX = 28, 20
_PEN = 2.6  # Pixels of the 28, about the mean of MNIST's strokes.
_FINE = 8
_MOST_POINTS = 20_000

Grey = NDArray[np.uint8]


def _centre(ink: Grey) -> NDArray[np.float64]:
    """The row and the column of the centre of mass."""
    return np.array([np.average(np.arange(len(p)), weights=p) for p in (ink.sum(1), ink.sum(0))])


def _framed(ink: Grey) -> Grey:
    image = Image.fromarray(ink)
    image = image.crop(image.getbbox())
    width, height = (max(1, round(side * BOX / max(image.size))) for side in image.size)
    fitted = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))
    top, left = np.round(SIDE / 2 - _centre(fitted)).astype(int).tolist()
    frame = Image.new("L", (SIDE, SIDE))
    frame.paste(Image.fromarray(fitted), (left, top))
    return np.asarray(frame)


def reframed(pixels: Grey) -> Grey:
    """Frame a light digit on a dark 28 × 28 ground. A digit that is framed already is unchanged."""
    ink = np.maximum(pixels - np.median(pixels), 0)
    if ink.max() < 16:
        return pixels
    ink = np.where(ink > 0.15 * ink.max(), ink * 255 / ink.max(), 0).astype(np.uint8)
    span = max(np.ptp(indices) + 1 for indices in np.nonzero(ink))
    placed = BOX - 3 <= span <= BOX + 1 and np.abs(_centre(ink) - SIDE / 2).max() <= 1
    if placed and np.median(pixels) < 8:
        return pixels
    framed = _framed(ink)
    # Resizing blurs, and MNIST's strokes are saturated.
    sharp: Grey = np.interp(framed / framed.max(), (0.1, 0.8), (0, 255)).astype(np.uint8)
    return sharp


def drawn(strokes: Any) -> bytes:
    """The digit that the strokes trace, as a PNG."""
    return png(traced(strokes))


def traced(strokes: Any) -> Grey:
    """A digit from lists of (x, y), at any scale. The pen is as wide however large one draws."""
    try:
        lines = [np.array(stroke, float).reshape(-1, 2) for stroke in strokes]
        places = np.concatenate(lines)
        usable = 0 < len(places) <= _MOST_POINTS and np.abs(places).max() < 1e6
    except (TypeError, ValueError):
        usable = False
    if not usable:
        raise InputError("The drawing could not be read. Clear it and draw again.")
    low, scale = places.min(axis=0), (BOX - _PEN) / max(np.ptp(places, axis=0).max(), 1e-6)
    image = Image.new("L", (SIDE * _FINE, SIDE * _FINE))
    pen = ImageDraw.Draw(image)
    for line in lines:
        path = [(x, y) for x, y in (((line - low) * scale + _PEN) * _FINE).tolist()]
        pen.line(path, fill=255, width=round(_PEN * _FINE))
        for point in path:
            pen.circle(point, _PEN * _FINE / 2, fill=255)
    return _framed(np.asarray(image))
