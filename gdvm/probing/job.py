"""Running a probe on a finished arm, in a worker."""

from collections.abc import Iterator
from pkgutil import resolve_name

import torch

from gdvm.export import saved
from gdvm.export.model import Model
from gdvm.model.gdvm import GDVM
from gdvm.runs import probes
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.storage.files import writing_to


def warm_up() -> None:
    """Torch imports much for its first optimiser. Pay for that before anyone is waiting."""
    torch.optim.Adam([torch.zeros(1)])


def trained_model(store: Store, arm: Arm) -> GDVM:
    """The arm's final model: on the CPU, in float32, and frozen."""
    return Model(saved.of(store, arm)).module.eval().requires_grad_(False)


def run(store: Store, arm: Arm, name: str) -> Iterator[None]:
    """The job: cache each of the probe's results as it comes, and mark the last as complete."""
    if (cached := probes.read(store, arm, name)) and cached.is_complete:
        return
    serial, (arrays, record) = 0, probes.Result({}, {})

    def write(*, complete: bool) -> None:
        marks = {"serial": serial, "complete": complete}
        with writing_to(store.root):
            probes.write(store, arm, name, probes.Result(arrays, {"values": {}, **record, **marks}))

    for so_far in resolve_name(probes.PROBES[name].function)(store, arm):
        if so_far:
            serial, (arrays, record) = serial + 1, so_far
            write(complete=False)
        yield
    serial += 1
    write(complete=True)


def complete(store: Store, arm: Arm, name: str) -> None:
    """Run the probe to its end in one turn, or in this process."""
    for _ in run(store, arm, name):
        pass
