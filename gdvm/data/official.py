"""The full image sets."""

import gzip
import io
import tarfile
from pathlib import Path

import numpy as np

from gdvm.data.dataset import Dataset, Split, divided


def mnist(first: Path) -> Dataset:
    folder = first.parent

    def read(part: str) -> Split:
        x, y = (
            np.frombuffer(gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes()), "u1")
            for name in ("images-idx3", "labels-idx1")
        )
        return Split(x[16:].reshape(-1, 1, 28, 28), y[8:].astype(np.int64))

    return divided(tuple("0123456789"), read("train"), read("t10k"))


def cifar10_jpeg(path: Path) -> Dataset:
    from PIL import Image

    with tarfile.open(path, "r|xz") as archive:
        files = {m.name: file.read() for m in archive if (file := archive.extractfile(m))}
    classes = tuple(sorted({name.split("/")[1] for name in files}))

    def read(part: str) -> Split:
        names = sorted(name for name in files if name.startswith(part))
        x = np.stack([np.asarray(Image.open(io.BytesIO(files[n])).convert("RGB")) for n in names])
        y = np.array([classes.index(name.split("/")[1]) for name in names], np.int64)
        return Split(x.transpose(0, 3, 1, 2), y)

    return divided(classes, read("train"), read("test"))
