"""A throwaway store, and one way of printing a measurement beside its target."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.training.devices import Device, choose


@contextmanager
def empty_lab() -> Iterator[tuple[Scheduler, Device]]:
    """Workers over an empty store, so that nothing is replayed."""
    with TemporaryDirectory() as folder, Scheduler(Store(Path(folder))) as scheduler:
        device = choose(scheduler.devices())
        print(f"{platform.machine()}, {os.cpu_count()} cores, {device.label}")
        yield scheduler, device


def report(name: str, value: float, *, least: float = -1e9, most: float = 1e9) -> bool:
    met = least <= value <= most
    target = f"at least {least:g}" if least > -1e9 else f"at most {most:g}"
    print(f"{name}: {value:.3g} (target {target}): {'met' if met else 'MISSED'}")
    return met
