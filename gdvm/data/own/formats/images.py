"""Decode image files, and resize each for small networks and for a pretrained backbone."""

import io
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import limits
from gdvm.data.own.formats.files import File, Unreadable
from gdvm.errors import InputError
from gdvm.progress import Report

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

Images = NDArray[np.uint8]
"""(n, 1 or 3, side, side)."""

SMALL, LARGE = 32, 224
NATIVE = range(8, 65)
"""Square images that all have one of these sides keep it."""

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM")
_HEIF_BRANDS = (b"ftyphe", b"ftypmi", b"ftypms")
_DEEP_COLOUR = re.compile(r"RGBA?;16[BLN]")
_THREADS_FROM = 30_000  # Bytes a file. Smaller ones spend their time in Python.
_BATCH = 64


def white_for(peak: float) -> float | None:
    """The largest value of the fewest bits that hold `peak`. None for the full 16 bits."""
    bits = max(8, int(peak).bit_length())
    return None if bits == 16 else 2.0**bits - 1


def _eight_bits(values: NDArray[Any], white: float) -> "Image":
    return from_array((values.clip(0, white) * (255 / white)).round().astype(np.uint8))


def _from_deep_grey(image: "Image", white: float | None) -> tuple["Image", float]:
    """Pillow would clip deep grey at 255, and so make nearly all of it white."""
    values = np.nan_to_num(np.asarray(image, np.float32))
    peak = float(values.max())
    if image.mode == "F" and peak <= 1:
        return _eight_bits(values, 1.0), 0
    return _eight_bits(values, white or max(255.0 if image.mode == "F" else 65535.0, peak)), peak


def _low_bytes(raw: bytes) -> NDArray[np.uint8]:
    """Those of 16-bit colour, of which Pillow keeps only the high bytes.

    It keeps the low ones when it is told that the file has the opposite byte order.
    """
    from PIL import Image, ImageOps

    def swapped(mode: str) -> str:
        return mode[:-1] + ("L" if mode.endswith("B") else "B")

    image = Image.open(io.BytesIO(raw), formats=("PNG", "TIFF"))
    image.tile = [
        tile._replace(
            args=swapped(args) if isinstance(args, str) else (swapped(args[0]), *args[1:])
        )
        for tile in image.tile
        if (args := tile.args)
    ]
    return np.asarray(ImageOps.exif_transpose(image))


def _is_deep_colour(image: "ImageFile") -> bool:
    """Known only before the image is loaded."""
    modes = (str(tile.args) for tile in image.tile[:1])
    return image.format in ("PNG", "TIFF") and any(map(_DEEP_COLOUR.search, modes))


def _on_ground(image: "Image") -> "Image":
    """On white, unless the drawing is itself white."""
    from PIL import Image, ImageStat

    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    ink = ImageStat.Stat(image.convert("L"), alpha)
    is_white = ink.count[0] and ink.mean[0] > 225 and ink.stddev[0] < 25
    ground = Image.new("RGB", image.size, "black" if is_white else "white")
    ground.paste(image, mask=alpha)
    return ground


def _in_srgb(image: "Image") -> "Image":
    """Inks have no colour without their profile."""
    if image.mode in ("CMYK", "LAB") and (profile := image.info.get("icc_profile")):
        with suppress(Exception):  # Pillow may lack colour management, or the profile be broken.
            from PIL import ImageCms

            screen = ImageCms.createProfile("sRGB")
            if shown := ImageCms.profileToProfile(
                image, io.BytesIO(profile), screen, outputMode="RGB"
            ):
                return shown
    return image.convert("L" if image.mode in ("1", "L") else "RGB")


def _formats(raw: bytes) -> tuple[str, ...]:
    if raw[4:10] in _HEIF_BRANDS:
        from pi_heif import register_heif_opener

        register_heif_opener()
        return ("HEIF",)
    return (*_FORMATS, "AVIF") if raw[4:11] == b"ftypavi" else _FORMATS


def opened(raw: bytes, name: object, white: float | None = None) -> tuple["Image", float]:
    """Upright and opaque, in mode L or RGB. A large JPEG is decoded at a fraction of its size.

    In an image of more than 8 bits, `white` becomes 255. Its largest value is given too, else 0.
    """
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        image = Image.open(io.BytesIO(raw), formats=_formats(raw))
        limits.check("pixels", image.width * image.height, name)
        is_deep_colour = _is_deep_colour(image)
        image.draft(None, (LARGE, LARGE))
        image.load()
        with suppress(Exception):  # A viewer shows a photo whose EXIF data is broken.
            ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith(("I", "F")):
            return _from_deep_grey(image, white)
        peak = 256.0 * np.asarray(image)[..., :3].max() + 255 if is_deep_colour else 0
        if is_deep_colour and white:
            return _eight_bits(np.asarray(image) * np.float32(256) + _low_bytes(raw), white), peak
        return _on_ground(image) if image.has_transparency_data else _in_srgb(image), peak
    except (InputError, Image.DecompressionBombError):
        reason = f"more than {limits.current().pixels / 1e6:g} megapixels"
        raise Unreadable(name, reason, "Save it smaller.") from None
    except UnidentifiedImageError:
        reason = "damaged or cut short" if raw[4:10] in _HEIF_BRANDS else "not an image"
        raise Unreadable(name, reason if raw else "empty") from None
    except Exception:  # The decoders raise errors of many kinds on damaged files.
        raise Unreadable(name, "damaged or cut short") from None


def square(image: "Image", side: int) -> "Image":
    """The whole picture, stretched: cropping could cut off what is to be classified."""
    from PIL import Image

    if image.size == (side, side):
        return image
    return image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3)


def large_copy(image: "Image") -> bytes:
    """As a JPEG, a sixth of the size of its pixels."""
    file = io.BytesIO()
    square(image, LARGE).save(file, "JPEG", quality=92)
    return file.getvalue()


class ResizedImage(NamedTuple):
    small: NDArray[np.uint8]
    """(side, side) or (side, side, 3)."""
    large: bytes
    """Empty for an image that is small itself."""
    peak: float = 0
    """The largest value of an image of more than 8 bits."""


def resized(image: "Image", side: int | None = None, *, large: bool | None = None) -> ResizedImage:
    """With no `side`, a small square image keeps its own."""
    if side is None:
        side = image.width if image.width == image.height and image.width in NATIVE else SMALL
    if large is None:
        large = max(image.size) > NATIVE[-1]
    return ResizedImage(np.asarray(square(image, side)), large_copy(image) if large else b"")


def decoded(
    files: Sequence[File], report: Report, white: float | None = None, **size: Any
) -> Iterator[ResizedImage | str]:
    """For each file its image, or why it cannot be read. `size` is for `resized`."""
    bounds = limits.current()

    def one(file: File) -> ResizedImage | str:
        try:
            with limits.within(bounds):  # Threads do not inherit them.
                image, peak = opened(file.read(), file.path, white)
                return resized(image, **size)._replace(peak=peak)
        except InputError as error:
            return getattr(error, "reason", "larger than the limit for one file")

    threaded = sum(file.size for file in files) > _THREADS_FROM * len(files)
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for start in range(0, len(files), _BATCH):
            report("Reading images", start, len(files))
            batch = files[start : start + _BATCH]
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                warnings.filterwarnings("ignore", module="PIL")
                results = list(pool.map(one, batch) if threaded else map(one, batch))
            yield from results
    report("Reading images", len(files), len(files))


def from_array(pixels: NDArray[np.uint8]) -> "Image":
    from PIL import Image

    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    image = Image.fromarray(np.ascontiguousarray(pixels))
    return _on_ground(image) if image.mode == "RGBA" else image


def stacked(pictures: Sequence[ResizedImage], shape: Sequence[int] | None = None) -> Images:
    """With no `shape` (channels, side, side), in the one that suits them all."""
    smalls = [picture.small for picture in pictures]
    if shape is None:
        sides = {len(small) for small in smalls}
        side = sides.pop() if len(sides) == 1 else SMALL
        coloured = any(small.ndim == 3 and (small != small[..., :1]).any() for small in smalls)
        shape = (3 if coloured else 1, side, side)
    channels, side, _ = shape
    x = np.empty((len(smalls), *shape), np.uint8)
    for target, small in zip(x, smalls, strict=True):
        if len(small) != side or (small.ndim == 3 and channels == 1):
            image = square(from_array(small), side)
            small = np.asarray(image.convert("L") if channels == 1 else image)
        target[:] = small if small.ndim == 2 else small.transpose(2, 0, 1)
    return x


def for_backbone(small: NDArray[np.uint8], large: bytes, side: int) -> NDArray[np.uint8]:
    """(side, side, 3), from the large copy or else from the small one (channels, side, side)."""
    image = opened(large, "a stored photo")[0] if large else from_array(small.transpose(1, 2, 0))
    return np.asarray(square(image, side).convert("RGB"))


def border(x: Images) -> NDArray[np.float64]:
    """Each image's mean brightness along its edges."""
    edges = [x[..., 0, :], x[..., -1, :], x[..., 0], x[..., -1]]
    return np.asarray(np.concatenate(edges, axis=-1).mean(axis=(1, 2)))


def ground(x: Images) -> str | None:
    """The word dark or light, if these are grey drawings that all have such a ground."""
    if x.shape[1] == 1:
        edges = border(x)
        for name, alike in (("dark", edges < 100), ("light", edges > 155)):
            if alike.mean() >= 0.98 and abs(np.median(edges) - 127.5) > 100:
                return name
    return None
