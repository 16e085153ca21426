"""Seeding the global generators for a moment, for code that samples from them.

Arms take turns in one process, so a method that calls `torch.rand` or `np.random.beta` would
otherwise get numbers that depend on the other arms, and on where it was resumed.
"""

import random
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch

_LOCK = threading.RLock()  # A Dask worker may train several arms on its threads.


@contextmanager
def seeded(*key: int, device: str = "cpu") -> Iterator[None]:
    """Seed Python's, NumPy's and torch's generators from `key`, and restore them afterwards."""
    for_python, for_numpy, for_torch = map(int, np.random.SeedSequence(key).generate_state(3))
    with _LOCK, ExitStack() as restore:
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        restore.callback(torch.set_rng_state, torch.get_rng_state())
        random.seed(for_python)
        np.random.seed(for_numpy)
        torch.default_generator.manual_seed(for_torch)
        if device != "cpu":
            gpu = torch.get_device_module(device)
            restore.callback(gpu.set_rng_state, gpu.get_rng_state())
            gpu.manual_seed(for_torch)
        yield
