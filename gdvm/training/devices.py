"""Choosing among a machine's devices. Finding them needs torch: see `hardware`."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, check_choice

NAMES = {"cuda": "CUDA GPU", "mps": "Apple GPU", "cpu": "CPU"}


class Device(NamedTuple):
    kind: str
    precision: str

    @property
    def label(self) -> str:
        return f"{NAMES[self.kind]}, {self.precision}"

    def for_data(self, data: Dataset) -> "Device":
        """Vectors keep float32: eight bits of mantissa would blur their coordinates."""
        return self if data.is_images else Device(self.kind, "float32")


def choose(available: Sequence[Device], wanted: str = "auto") -> Device:
    """The `wanted` kind of device. "auto" is `GDVM_DEVICE` if set, else the best one."""
    source = "device"
    if wanted == "auto" and os.environ.get("GDVM_DEVICE"):
        source, wanted = "GDVM_DEVICE", os.environ["GDVM_DEVICE"]
    check_choice(source, wanted, ("auto", *NAMES))
    for device in available:
        if wanted in ("auto", device.kind):
            return device
    kinds = " or ".join(device.kind for device in available)
    raise InputError(f"PyTorch finds no {NAMES[wanted]} here. Set {source} to {kinds}.")
