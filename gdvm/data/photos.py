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
"""An image of the shape (height, width, 3), or a batch of such images."""


def decode(raw: bytes, where: object) -> Pixels:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(raw), formats=("JPEG", "PNG", "GIF", "BMP", "WEBP")) as image:
            return np.asarray(image.convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"{where} is not a whole image. {fileio.AGAIN}") from None


def crop_square(pixels: Pixels, side: int, share: float = 1) -> Pixels:
    """Crop the central square that spans `share` of the shorter side, and resize it."""
    from PIL import Image

    height, width = pixels.shape[:2]
    span = share * min(height, width)
    box = ((width - span) / 2, (height - span) / 2, (width + span) / 2, (height + span) / 2)
    return np.asarray(Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC, box))


class PhotoSet(NamedTuple):
    """A data set of photographs that is too large to hold in memory."""

    data: Dataset
    """The data set, with each photograph's name within `place` as its input."""
    place: Path
    """The folder or ZIP archive that holds the photographs."""

    @contextmanager
    def opened(self) -> Iterator[Callable[[str], Pixels]]:
        def photograph(name: str) -> Pixels:
            with fileio.explaining_errors(path := self.place / name):
                return decode(archive.read(name) if archive else path.read_bytes(), path)

        with fileio.explaining_errors(self.place):
            archive = None if self.place.is_dir() else zipfile.ZipFile(self.place)
        with archive or nullcontext():
            yield photograph
