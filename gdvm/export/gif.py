"""Pictures joined into an animated GIF, which programs for slides play without a codec."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from gdvm.errors import InputError

MOST_PICTURES = 200
LARGEST = (1280, 720)  # Pillow holds all pictures at once, at a byte for each pixel.
_HOLD = 3000  # Milliseconds for which the last picture stays before the animation starts again.
_COLOURS = 255  # The 256th marks the pixels that stay as they were.
_SAMPLED = 5  # The pictures from which the palette is chosen.


def _read(png: Path, size: tuple[int, int] | None = None) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(png.read_bytes()), formats=["PNG"])
        if picture.width > LARGEST[0] or picture.height > LARGEST[1]:
            raise InputError("A GIF’s pictures may have {} × {} pixels at most.".format(*LARGEST))
        if size and picture.size != size:
            raise InputError("A GIF’s pictures must all have the same size.")
        return picture.convert("RGB")
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise InputError("A GIF’s pictures must be whole PNG files.") from None


class _Palette:
    """The whole animation shares one palette, since one for each picture would flicker."""

    def __init__(self, pictures: Sequence[Image.Image]) -> None:
        sample = Image.fromarray(np.concatenate([np.asarray(picture) for picture in pictures]))
        self._means = sample.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
        # Each entry is shown as the commonest colour that it stands for, and not as their mean.
        # Flat areas then keep their colour, and the ground matches that of a white slide.
        counted = sorted(sample.getcolors(sample.width * sample.height) or [])
        rarest_first = np.array([[colour for _, colour in counted]], np.uint8)
        entries = self._entries(Image.fromarray(rarest_first)).tobytes()
        self._shown = np.array(self._means.getpalette(), np.uint8).reshape(-1, 3)
        for entry, colour in dict(zip(entries, rarest_first[0], strict=True)).items():
            self._shown[entry] = colour

    def _entries(self, picture: Image.Image) -> Image.Image:
        return picture.quantize(palette=self._means, dither=Image.Dither.NONE)

    def apply(self, picture: Image.Image) -> Image.Image:
        indexed = self._entries(picture)
        indexed.putpalette(self._shown.tobytes())
        return indexed


def encode(pngs: Sequence[Path], seconds: float) -> bytes:
    """A GIF that takes `seconds` to reach the last picture, holds that, and starts again."""
    if not 1 <= len(pngs) <= MOST_PICTURES:
        raise InputError(f"A GIF takes from 1 to {MOST_PICTURES} pictures.")
    size = _read(pngs[0]).size
    sampled = np.linspace(0, len(pngs) - 1, _SAMPLED).round().astype(int)
    palette = _Palette([_read(pngs[index], size) for index in sampled])
    indexed, moves = (palette.apply(_read(png, size)) for png in pngs), len(pngs) - 1
    # A GIF counts in hundredths of a second, and players slow down anything under two.
    milliseconds = 10 * int(np.clip(round(100 * seconds / max(1, moves)), 2, 6000))
    gif = io.BytesIO()
    durations = [milliseconds] * moves + [_HOLD]
    next(indexed).save(
        gif, "GIF", append_images=indexed, duration=durations, loop=0, disposal=1, save_all=True
    )
    return gif.getvalue()
