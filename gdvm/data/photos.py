"""Decode the photos of published data sets. Pillow is imported late: training runs without it."""

import io
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import fileio
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError

Pixels = NDArray[np.uint8]
"""(height, width, 3), or several of them."""


def decoded(raw: bytes, where: object) -> Pixels:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(raw), formats=("JPEG", "PNG", "GIF", "BMP", "WEBP")) as image:
            return np.asarray(image.convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"{where} is not a whole image. {fileio.AGAIN}") from None


def squared(pixels: Pixels, side: int, share: float = 1) -> Pixels:
    """The square in the middle that spans `share` of the shorter side, resized."""
    from PIL import Image

    height, width = pixels.shape[:2]
    span = share * min(height, width)
    box = ((width - span) / 2, (height - span) / 2, (width + span) / 2, (height + span) / 2)
    return np.asarray(Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC, box))


class PhotoSet(NamedTuple):
    """Photographs, too large to hold in memory."""

    data: Dataset
    """Its inputs are the photographs' names within `place`."""
    place: Path
    """A folder or a zip archive."""

    @contextmanager
    def opened(self) -> Iterator[Callable[[str], Pixels]]:
        def photograph(name: str) -> Pixels:
            with fileio.explained(path := self.place / name):
                return decoded(archive.read(name) if archive else path.read_bytes(), path)

        with fileio.explained(self.place):
            archive = None if self.place.is_dir() else zipfile.ZipFile(self.place)
        with archive or nullcontext():
            yield photograph
