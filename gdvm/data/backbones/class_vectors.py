"""Describe classes for zero-shot learning by a sentence encoder's vectors of their names."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gdvm.data.backbones import Backbone
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane

ENCODER = Backbone("all-MiniLM-L6-v2", "transformers", "sentence-transformers/all-MiniLM-L6-v2")
ATTRIBUTE_NAMES = tuple(f"{ENCODER.title} {number}" for number in range(1, 385))
"""The names under which the vectors' coordinates are stored as attributes."""


def of(classes: Sequence[str]) -> NDArray[np.float32]:
    """A vector of unit length for each class."""
    return _encoded(tuple(name.replace("_", " ").replace("+", " ") for name in classes)).copy()


@lru_cache(8)  # The Data page reads the files again at each correction.
def _encoded(texts: tuple[str, ...]) -> NDArray[np.float32]:
    """Run the encoder in a worker, so that the caller need not import torch."""
    job = Job("gdvm.data.backbones.networks:encode_texts", (ENCODER, texts))
    with Lane("sentence encoder") as lane:
        return np.asarray(lane.run(job))
