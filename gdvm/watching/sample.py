"""A fixed sample of the held-out data, read once. The same data always gives the same sample."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Sized
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import interpolate
from torch.utils.data import (
    BatchSampler,
    DataLoader,
    IterableDataset,
    RandomSampler,
    default_collate,
)

from gdvm.errors import InputError
from gdvm.training.examples import SHOWN
from gdvm.watching.batches import HINT, Inputs, Split, tensors
from gdvm.watching.undisturbed import same_random_streams

_NUMBERS_IN_A_BATCH, _SMALLEST_BATCH = 2**17, 32
_THUMBNAIL = 48  # Pixels.
_SMALLEST_IMAGE = 8


class Sample(NamedTuple):
    batches: list[Inputs]
    sizes: list[int]
    labels: NDArray[Any]
    """The labels as the user gave them."""
    total: int | None
    """How many examples the sample was taken from, if the data can tell."""

    @property
    def digests(self) -> list[str]:
        """A hash of each input's numbers, whatever their shape and however they are batched."""
        hashes: dict[int, Any] = defaultdict(hashlib.sha256)
        for batch in self.batches:
            for place, tensor in enumerate(tensors(batch)):
                hashes[place].update(np.ascontiguousarray(tensor.detach().float().cpu()).data)
        return [digest.hexdigest() for digest in hashes.values()]

    def thumbnails(self) -> NDArray[Any]:
        """Images shrunk to uint8, or 2-D points as they are. Other inputs give no columns."""
        inputs = [
            next(tensors(batch), torch.zeros(0, device="cpu")).detach() for batch in self.batches
        ]
        if [x.shape[:1] for x in inputs] == [(size,) for size in self.sizes]:
            if all(x.shape[1:] == (2,) and x.is_floating_point() for x in inputs):
                return torch.cat(inputs).float().cpu().numpy()
            images = [image for x in inputs if (image := _as_images(x)) is not None]
            if len(images) == len(inputs) and len({x.shape[1] for x in images}) == 1:
                return _pixels(images)
        return np.zeros((len(self.labels), 0), np.float32)


def _as_images(x: Tensor) -> Tensor | None:
    """The inputs as (n, 1 or 3, height, width), or None if they are not images."""
    if x.ndim == 3 and x.shape[1] == x.shape[2]:
        x = x[:, None]
    if x.ndim == 4 and x.shape[1] not in (1, 3):
        x = x.movedim(3, 1)
    fits = x.ndim == 4 and x.shape[1] in (1, 3) and min(x.shape[2:]) >= _SMALLEST_IMAGE
    return x if fits else None


def _pixels(images: list[Tensor]) -> NDArray[np.uint8]:
    """Shrink images to thumbnails. Stretching each channel to its range undoes a normalisation."""
    low = torch.stack([x.amin((0, 2, 3)) for x in images]).amin(0).float().cpu()[:, None, None]
    high = torch.stack([x.amax((0, 2, 3)) for x in images]).amax(0).float().cpu()[:, None, None]
    if low.min() >= 0:
        low, high = low.new_zeros(1), high.max()
    side = min(_THUMBNAIL, max(images[0].shape[2:]))
    small = torch.cat([interpolate(x.float().cpu(), (side, side), mode="area") for x in images])
    return (255 * (small - low) / (high - low).clamp(min=1e-12)).round().byte().contiguous().numpy()


def class_names(held_out: Any) -> Sequence[Any] | None:
    """The class names of a torchvision or Hugging Face data set, also in a loader or a subset."""
    while held_out is not None and not isinstance(held_out, tuple | list):
        features = getattr(held_out, "features", None)
        label = features.get("label") if isinstance(features, Mapping) else None
        names: Any = getattr(held_out, "classes", getattr(label, "names", None))
        if isinstance(names, list | tuple | np.ndarray):
            return list(names)
        held_out = getattr(held_out, "dataset", None)
    return None


def _sampled_rows(count: int) -> list[int]:
    return list(np.random.default_rng(0).permutation(count)[:SHOWN].tolist())


def _batch_size(example: Any) -> int:
    numbers = sum(tensor.numel() for tensor in tensors(example))
    return max(_SMALLEST_BATCH, _NUMBERS_IN_A_BATCH // max(numbers, 1))


def _rows(x: Any, rows: list[int], count: int) -> Any:
    if isinstance(x, Mapping):
        return {key: _rows(part, rows, count) for key, part in x.items()}
    if isinstance(x, tuple):
        return tuple(_rows(part, rows, count) for part in x)
    if len(x) != count:
        raise InputError(f"held_out has {len(x):,} inputs and {count:,} labels. Give one each.")
    if isinstance(x, Tensor):
        return x[torch.tensor(rows, dtype=torch.long, device=x.device)].detach().cpu()
    try:
        return torch.as_tensor(np.asarray(x)[rows], device="cpu")
    except (TypeError, ValueError):
        raise InputError(
            "held_out’s inputs must be one array of numbers. Otherwise pass a DataLoader."
        ) from None


def _batches_of_arrays(x: Any, y: Any, batch_size: int | None) -> Iterator[Any]:
    labels = _as_array(y)
    rows = _sampled_rows(len(labels))
    size = batch_size or _batch_size(_rows(x, rows[:1], len(labels)))
    for start in range(0, len(rows), size):
        yield _rows(x, rows[start : start + size], len(labels)), labels[rows[start : start + size]]


def _loader_indices(loader: DataLoader[Any]) -> Sequence[int]:
    """The indices that a loader samples from, whatever its order."""
    batcher: Any = loader.batch_sampler
    sampler = batcher.sampler if type(batcher) is BatchSampler else None
    if isinstance(sampler, RandomSampler):
        return range(len(sampler.data_source))
    with same_random_streams([sampler, batcher, getattr(batcher, "sampler", None)]):
        return sorted(set(map(int, chain.from_iterable(batcher) if sampler is None else sampler)))


def _size(held_out: Any) -> int | None:
    data = held_out.dataset if isinstance(held_out, DataLoader) else held_out
    if isinstance(data, IterableDataset):
        return len(data) if isinstance(data, Sized) else None
    return len(data if data is held_out else _loader_indices(held_out))


def _collate_on_cpu(items: list[Any]) -> Any:
    with torch.device("cpu"):
        return default_collate(items)


def _batches_of_dataset(data: Any, batch_size: int | None) -> Iterator[Any]:
    """Batch a data set. Running a loader itself would move its generator and start its workers."""
    loader, collate = data if isinstance(data, DataLoader) else None, default_collate
    if loader is not None:
        if loader.batch_sampler is None:
            raise InputError("This DataLoader makes no batches itself. Pass held_out as (x, y).")
        data, collate, batch_size = (
            loader.dataset,
            loader.collate_fn,
            batch_size or loader.batch_size,
        )
    if collate is default_collate:
        collate = _collate_on_cpu
    if isinstance(data, IterableDataset):
        items: Iterator[Any] = islice(data, SHOWN)
    else:
        indices = range(len(data)) if loader is None else _loader_indices(loader)
        items = (data[indices[row]] for row in _sampled_rows(len(indices)))
    for first in items:
        try:
            batch_size = batch_size or _batch_size(collate([first]))
            batch = collate([first, *islice(items, batch_size - 1)])
        except (RuntimeError, TypeError) as error:
            raise InputError(
                f"held_out’s items do not form a batch: {error} Give the data set a transform "
                "that makes tensors of one size, or pass a DataLoader with a collate_fn."
            ) from error
        yield batch


def _as_array(labels: Any) -> NDArray[Any]:
    if isinstance(labels, list) and all(isinstance(x, Tensor) and x.ndim for x in labels):
        labels = torch.stack(labels, dim=1) if labels else []  # As lists of flags are collated.
    if isinstance(labels, Tensor):
        labels = labels.tolist()
    array = np.asarray(np.asarray(labels).tolist())
    if array.ndim not in (1, 2) or array.dtype == object:
        raise InputError(f"The labels must be one number, name or row per input. {HINT}")
    return array


def take(held_out: Any, split: Split, batch_size: int | None) -> Sample:
    is_pair = isinstance(held_out, tuple) or (isinstance(held_out, list) and len(held_out) == 2)
    is_dataset = isinstance(held_out, DataLoader | IterableDataset) or (
        hasattr(held_out, "__getitem__")
        and hasattr(held_out, "__len__")
        and not isinstance(held_out, Tensor | np.ndarray | Mapping | str)
    )
    if not is_dataset or (is_pair and len(held_out) != 2):
        raise InputError(
            f"held_out must be (x, y), a Dataset or a DataLoader; got a {type(held_out).__name__}"
            + (f" of {len(held_out)}. Pass several inputs as ((a, b), y)." if is_pair else ".")
        )
    source = _batches_of_arrays(held_out[0], held_out[1], batch_size) if is_pair else None
    with same_random_streams():
        # Random transforms then give every watcher the same images.
        torch.default_generator.manual_seed(0)
        random.seed(0)
        np.random.seed(0)
        parts = [split(batch) for batch in source or _batches_of_dataset(held_out, batch_size)]
    labels = [_as_array(y) for _, y in parts]
    if sum(map(len, labels)) < 2:
        raise InputError("held_out has fewer than two examples. Give it some of each class.")
    inputs, sizes = [Inputs.of(x) for x, _ in parts], list(map(len, labels))
    total = len(held_out[1]) if is_pair else _size(held_out)
    return Sample(inputs, sizes, np.concatenate(labels), total)
