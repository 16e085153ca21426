"""Compute and cache a data set's feature vectors, in parts, so that an interrupted run resumes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.data import cache, photos
from gdvm.data.dataset import Dataset, Split
from gdvm.data.photos import PhotoSet, Pixels
from gdvm.errors import InputError
from gdvm.progress import Report
from gdvm.storage.files import Arrays, writing_to

_SPLITS = ("pool", "validation", "test")
_BATCH, _PART = 25, 200
_CROP = 0.875  # ImageNet's networks are tested on the middle 224 of 256 pixels.


def read(name: str, key: str) -> Dataset | None:
    if (arrays := cache.read(name, key)) is None:
        return None
    return Dataset(
        tuple(arrays["classes"].tolist()),
        *(Split(arrays[f"{split}_x"], arrays[f"{split}_y"]) for split in _SPLITS),
        attributes=arrays.get("attributes"),
        attribute_names=tuple(arrays["attribute_names"].tolist()),
    )


def write(name: str, key: str, arrays: Arrays) -> None:
    with writing_to(cache.path(name).parent, InputError):
        cache.write(name, key, arrays)


@contextmanager
def _input_converter(images: Dataset | PhotoSet, side: int) -> Iterator[Callable[[Any], Pixels]]:
    """Yield a function that turns one input into the square image that the backbone takes."""
    if isinstance(images, PhotoSet):
        with images.opened() as photograph:
            yield lambda name: photos.crop_square(photograph(str(name)), side, _CROP)
    else:
        yield lambda x: photos.crop_square(np.dstack([*x] * (3 // len(x))), side)


@contextmanager
def computed(
    name: str,
    key: str,
    inputs: Sequence[Any],
    to_image: Callable[[Any], Pixels],
    extract: Callable[[Pixels], NDArray[np.float32]],
    report: Report,
) -> Iterator[NDArray[np.float32]]:
    """Yield a feature vector for each input.

    Partial results are cached, and deleted when the `with` block, which stores the whole, ends.
    """
    parts = {f"{name}.{start}": start for start in range(0, len(inputs), _PART)}
    text, blocks = f"Computing {name}", []
    for part, start in parts.items():
        if (arrays := cache.read(part, key)) is None:
            batches = []
            for offset in range(start, min(start + _PART, len(inputs)), _BATCH):
                report(text, offset, len(inputs))
                batches.append(
                    extract(np.stack(list(map(to_image, inputs[offset : offset + _BATCH]))))
                )
            write(part, key, arrays := {"x": np.concatenate(batches)})
        blocks.append(arrays["x"])
    report(text, len(inputs), len(inputs))
    yield np.concatenate(blocks)
    for part in parts:
        with suppress(OSError):
            cache.path(part).unlink()


def compute(
    name: str,
    key: str,
    images: Dataset | PhotoSet,
    side: int,
    extract: Callable[[Pixels], NDArray[np.float32]],
    report: Report,
) -> None:
    data = images.data if isinstance(images, PhotoSet) else images
    splits = dict(zip(_SPLITS, (data.pool, data.validation, data.test), strict=True))
    inputs = [x for split in splits.values() for x in split.x]
    arrays = {"classes": np.array(data.classes), "attribute_names": np.array(data.attribute_names)}
    if data.attributes is not None:
        arrays["attributes"] = data.attributes
    with (
        _input_converter(images, side) as to_image,
        computed(name, key, inputs, to_image, extract, report) as vectors,
    ):
        for label, split in splits.items():
            arrays[f"{label}_x"], vectors = np.split(vectors, [len(split.y)])
            arrays[f"{label}_y"] = split.y
        write(name, key, arrays)
