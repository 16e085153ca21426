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
"""Images of the shape (n, 1 or 3, side, side)."""

SMALL, LARGE = 32, 224
NATIVE = range(8, 65)
"""Square images are not resized if they all have the same side, in this range."""

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM")
_HEIF_BRANDS = (b"ftyphe", b"ftypmi", b"ftypms")
_DEEP_COLOUR = re.compile(r"RGBA?;16[BLN]")
_THREADS_FROM = 30_000  # Bytes per file. Threads do not speed up smaller files.
_BATCH = 64


def white_for(peak: float) -> float | None:
    """The largest value that fits in as many bits as `peak` needs. None if it needs all 16."""
    bits = max(8, int(peak).bit_length())
    return None if bits == 16 else 2.0**bits - 1


def _eight_bits(values: NDArray[Any], white: float) -> "Image":
    return from_array((values.clip(0, white) * (255 / white)).round().astype(np.uint8))


def _from_deep_grey(image: "Image", white: float | None) -> tuple["Image", float]:
    """Scale grey of more than 8 bits. Pillow would clip it at 255, and make most of it white."""
    values = np.nan_to_num(np.asarray(image, np.float32))
    peak = float(values.max())
    if image.mode == "F" and peak <= 1:
        return _eight_bits(values, 1.0), 0
    return _eight_bits(values, white or max(255.0 if image.mode == "F" else 65535.0, peak)), peak


def _low_bytes(raw: bytes) -> NDArray[np.uint8]:
    """Read the low bytes of 16-bit colour, of which Pillow keeps only the high bytes.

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
    """Whether the image has 16-bit colour. Pillow can tell this only before it loads the image."""
    modes = (str(tile.args) for tile in image.tile[:1])
    return image.format in ("PNG", "TIFF") and any(map(_DEEP_COLOUR.search, modes))


def _on_background(image: "Image") -> "Image":
    """Put a transparent image on white, or on black if the drawing itself is white."""
    from PIL import Image, ImageStat

    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    ink = ImageStat.Stat(image.convert("L"), alpha)
    is_white = ink.count[0] and ink.mean[0] > 225 and ink.stddev[0] < 25
    background = Image.new("RGB", image.size, "black" if is_white else "white")
    background.paste(image, mask=alpha)
    return background


def _in_srgb(image: "Image") -> "Image":
    """Convert to grey or RGB. CMYK and LAB images need their colour profile for that."""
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


def open_image(raw: bytes, name: object, white: float | None = None) -> tuple["Image", float]:
    """Decode an image, upright and opaque, in mode L or RGB. Return it and its peak value.

    In an image of more than 8 bits, `white` becomes 255 and the peak is its largest value. In other
    images the peak is 0. A large JPEG is decoded at a fraction of its size.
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
        return _on_background(image) if image.has_transparency_data else _in_srgb(image), peak
    except (InputError, Image.DecompressionBombError):
        reason = f"more than {limits.current().pixels / 1e6:g} megapixels"
        raise Unreadable(name, reason, "Save it smaller.") from None
    except UnidentifiedImageError:
        reason = "damaged or cut short" if raw[4:10] in _HEIF_BRANDS else "not an image"
        raise Unreadable(name, reason if raw else "empty") from None
    except Exception:  # The decoders raise errors of many kinds on damaged files.
        raise Unreadable(name, "damaged or cut short") from None


def square(image: "Image", side: int) -> "Image":
    """Stretch the whole image to a square. Cropping could cut off what is to be classified."""
    from PIL import Image

    if image.size == (side, side):
        return image
    return image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3)


def large_copy(image: "Image") -> bytes:
    """Encode the backbone's copy as a JPEG, which takes a sixth of the space of its pixels."""
    file = io.BytesIO()
    square(image, LARGE).save(file, "JPEG", quality=92)
    return file.getvalue()


class ResizedImage(NamedTuple):
    small: NDArray[np.uint8]
    """The pixels, of the shape (side, side) or (side, side, 3)."""
    large: bytes
    """The JPEG copy for a backbone. It is empty if the original is small."""
    peak: float = 0
    """The largest value of an image of more than 8 bits."""


def resize(image: "Image", side: int | None = None, *, large: bool | None = None) -> ResizedImage:
    """Make the small and the large copy. With no `side`, a small square image keeps its size."""
    if side is None:
        side = image.width if image.width == image.height and image.width in NATIVE else SMALL
    if large is None:
        large = max(image.size) > NATIVE[-1]
    return ResizedImage(np.asarray(square(image, side)), large_copy(image) if large else b"")


def decode_files(
    files: Sequence[File], report: Report, white: float | None = None, **size: Any
) -> Iterator[ResizedImage | str]:
    """Yield each file's image, or the reason why it cannot be read. `size` goes to `resize`."""
    bounds = limits.current()

    def decode(file: File) -> ResizedImage | str:
        try:
            with limits.within(bounds):  # Threads do not inherit the limits.
                image, peak = open_image(file.read(), file.path, white)
                return resize(image, **size)._replace(peak=peak)
        except InputError as error:
            return getattr(error, "reason", "larger than the limit for one file")

    threaded = sum(file.size for file in files) > _THREADS_FROM * len(files)
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for start in range(0, len(files), _BATCH):
            report("Reading images", start, len(files))
            batch = files[start : start + _BATCH]
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                warnings.filterwarnings("ignore", module="PIL")
                results = list(pool.map(decode, batch) if threaded else map(decode, batch))
            yield from results
    report("Reading images", len(files), len(files))


def from_array(pixels: NDArray[np.uint8]) -> "Image":
    from PIL import Image

    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    image = Image.fromarray(np.ascontiguousarray(pixels))
    return _on_background(image) if image.mode == "RGBA" else image


def stack(pictures: Sequence[ResizedImage], shape: Sequence[int] | None = None) -> Images:
    """Stack images in `shape` (channels, side, side), or by default in one that suits them all."""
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
    """A backbone's input (side, side, 3), from the large copy or else from the small one.

    `small` has the shape (channels, side, side).
    """
    image = (
        open_image(large, "a stored photo")[0] if large else from_array(small.transpose(1, 2, 0))
    )
    return np.asarray(square(image, side).convert("RGB"))


def border(x: Images) -> NDArray[np.float64]:
    """Each image's mean brightness along its edges."""
    edges = [x[..., 0, :], x[..., -1, :], x[..., 0], x[..., -1]]
    return np.asarray(np.concatenate(edges, axis=-1).mean(axis=(1, 2)))


def background_shade(x: Images) -> str | None:
    """Return "dark" or "light" if these are grey drawings that all have such a background."""
    if x.shape[1] == 1:
        edges = border(x)
        for name, matches in (("dark", edges < 100), ("light", edges > 155)):
            if matches.mean() >= 0.98 and abs(np.median(edges) - 127.5) > 100:
                return name
    return None
