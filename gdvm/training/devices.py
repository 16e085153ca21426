"""Choosing among a machine's devices. Listing them needs torch, so `hardware` does that."""

import logging
import os
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, Self

from gdvm.data.dataset import Dataset
from gdvm.errors import InputError, check_choice
from gdvm.spec.recipe import RecipeSettings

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


class Fault(NamedTuple):
    """The reason why a GPU must not train a network. If `network` is None, it must train none."""

    kind: str
    reason: str
    network: str | None = None

    def __str__(self) -> str:
        what = f" for the {self.network} network" if self.network else ""
        return f"The {NAMES[self.kind]} is not used{what}, because {self.reason}."


class Devices(tuple[Device, ...]):
    """A machine's devices, best first, and what is wrong with them."""

    faults: tuple[Fault, ...]

    def __new__(cls, devices: Iterable[Device], faults: Iterable[Fault] = ()) -> Self:
        self = super().__new__(cls, devices)
        self.faults = tuple(faults)
        return self


def faults_of(available: Sequence[Device], recipes: Iterable[RecipeSettings] = ()) -> list[Fault]:
    """The faults that bear on these recipes. If no recipes are given, all faults count."""
    networks = {recipe.network for recipe in recipes}
    if "auto" in networks:
        networks |= {"small", "mlp"}
    faults = available.faults if isinstance(available, Devices) else ()
    return [fault for fault in faults if not networks or fault.network in (None, *networks)]


@cache
def _warn_once(fault: Fault) -> None:
    logging.getLogger("gdvm").warning("%s Training runs on the CPU.", fault)


def choose(
    available: Sequence[Device], wanted: str = "auto", recipes: Iterable[RecipeSettings] = ()
) -> Device:
    """The `wanted` kind of device. "auto" is `GDVM_DEVICE` if set, else the best one.

    It must be able to train the networks of `recipes`, or if none are given, every network.
    """
    source = "device"
    if wanted == "auto" and os.environ.get("GDVM_DEVICE"):
        source, wanted = "GDVM_DEVICE", os.environ["GDVM_DEVICE"]
    check_choice(source, wanted, ("auto", *NAMES))
    faults = {fault.kind: fault for fault in faults_of(available, recipes)}
    if wanted == "auto":
        for fault in faults.values():
            _warn_once(fault)
    usable = [device for device in available if device.kind not in faults]
    for device in usable:
        if wanted in ("auto", device.kind):
            return device
    cause = faults.get(wanted) or f"PyTorch finds no {NAMES[wanted]} here."
    raise InputError(f"{cause} Set {source} to {' or '.join(device.kind for device in usable)}.")
