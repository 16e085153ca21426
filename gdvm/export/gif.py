"""Pictures joined into an animated GIF, which programs for slides play without a codec."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from gdvm.errors import InputError

MOST_PICTURES = 200
LARGEST = (1280, 720)  # Pillow holds all pictures at once, at a byte for each pixel.
_HOLD = 3000  # Milliseconds for which the last picture stays before the animation starts again.
_SAMPLED = 5  # The pictures from which the palette is chosen.


def _read(png: bytes, size: tuple[int, int] | None = None) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(png), formats=["PNG"])
        if picture.width > LARGEST[0] or picture.height > LARGEST[1]:
            raise InputError("A GIF’s pictures may have {} × {} pixels at most.".format(*LARGEST))
        if size and picture.size != size:
            raise InputError("A GIF’s pictures must all have the same size.")
        return picture.convert("RGB")
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise InputError("A GIF’s pictures must be whole PNG files.") from None


def _palette(pictures: Sequence[Image.Image], colours: int) -> Image.Image:
    """One palette for the whole animation, since one for each picture would flicker."""
    sample = Image.fromarray(np.concatenate([np.asarray(picture) for picture in pictures]))
    palette = sample.quantize(colours, Image.Quantize.FASTOCTREE)
    # Each entry becomes the commonest colour that it stands for. Flat areas then keep their exact
    # colour, and the ground matches that of a white slide.
    found = sorted(sample.getcolors(sample.width * sample.height) or [])
    distinct = np.array([[colour for _, colour in found]], np.uint8)
    entries = Image.fromarray(distinct).quantize(palette=palette, dither=Image.Dither.NONE)
    commonest = dict(zip(entries.tobytes(), distinct[0].tolist(), strict=True))
    palette.putpalette([part for colour in commonest.values() for part in colour])
    return palette


def encode(pngs: Sequence[bytes], seconds: float, colours: int = 255) -> bytes:
    """A GIF that takes `seconds` to reach the last picture, holds that, and starts again.

    The 256th colour is left free, to mark the pixels that stay as they were.
    """
    if not 1 <= len(pngs) <= MOST_PICTURES:
        raise InputError(f"A GIF takes from 1 to {MOST_PICTURES} pictures.")
    size = _read(pngs[0]).size
    sampled = np.linspace(0, len(pngs) - 1, _SAMPLED).round().astype(int)
    palette = _palette([_read(pngs[index], size) for index in sampled], colours)
    first, *rest = (
        _read(png, size).quantize(palette=palette, dither=Image.Dither.NONE) for png in pngs
    )
    # A GIF counts in hundredths of a second, and players slow down anything under two.
    each = 10 * int(np.clip(round(100 * seconds / max(1, len(rest))), 2, 6000))
    gif = io.BytesIO()
    durations = [each] * len(rest) + [_HOLD]
    first.save(
        gif, "GIF", append_images=rest, duration=durations, loop=0, disposal=1, save_all=True
    )
    return gif.getvalue()
