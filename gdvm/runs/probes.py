"""Probes: what a worker finds out about a finished arm's model, such as a decoder for its z.

A probe's result is cached. For a recording, which seldom has weights, it ships in a file.
"""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from gdvm.runs.arm import Arm
from gdvm.runs.recordings import arm_file, shipped
from gdvm.runs.store import Store
from gdvm.spec.perturbations import PERTURBATIONS, accuracy_titles
from gdvm.storage import files
from gdvm.storage.cache import Cache
from gdvm.workers.job import Job
from gdvm.workers.pool import IDLE, Lane

_JOBS = "gdvm.probing.job"
_SLOTS = 4  # The arms of a comparison take turns, so that their results grow together.


class Probe(NamedTuple):
    function: str
    """A generator of (store, arm), named like a job's function.

    It yields (arrays, record) for its result so far, or None to let another job take a turn.
    """
    version: int
    """Raise this when the same arm would give another result."""
    opened_by: Mapping[str, Any]
    """The Lab's link parameters that show it. A lesson's step that has them ships with it."""
    values: Mapping[str, str]
    """The title of each number in `record["values"]`, by the name that lessons give it."""
    shows_inputs: bool = False
    """Whether its arrays reveal what the inputs look like, which a teacher may not publish."""


PROBES: dict[str, Probe] = {
    "decoder": Probe(
        "gdvm.probing.decoder:fit",
        1,
        {"show": "decoder"},
        {"decoder_error": "decoder’s error", "class_mean_error": "class mean’s error"},
        shows_inputs=True,
    ),
    **{
        name: Probe(
            f"gdvm.probing.robustness:under_{name}",
            version=1,
            opened_by={"show": "robustness", "perturb": name},
            values=accuracy_titles(name),
        )
        for name in PERTURBATIONS
    },
    "uncertainty": Probe(
        "gdvm.probing.uncertainty:probe",
        version=1,
        opened_by={"show": "uncertainty"},
        values={"confidence_auroc": "AUROC of confidence", "kl_auroc": "AUROC of KL"},
    ),
}


class Result(NamedTuple):
    arrays: files.Arrays
    record: files.Record
    """The probe's own record. `serial` counts its results, and `complete` marks the last."""

    @property
    def is_complete(self) -> bool:
        return bool(self.record["complete"])


def opened_by(link: Mapping[str, Any]) -> list[str]:
    """The probes that the Lab shows for this complete link."""
    return [name for name, probe in PROBES.items() if probe.opened_by.items() <= link.items()]


def key(arm: Arm, name: str) -> str:
    return files.name_for(arm.id, name, PROBES[name].version)


def _cache(store: Store) -> Cache:
    return Cache.section(store.root, "probes")


def write(store: Store, arm: Arm, name: str, result: Result) -> None:
    _cache(store).put(key(arm, name), *result)


def read(store: Store, arm: Arm, name: str) -> Result | None:
    """The probe's result so far, if there is one."""
    if arm.is_recorded and (path := shipped_path(arm, name)).exists():
        return read_shipped(path)
    cached = _cache(store).get(key(arm, name))
    return Result(*cached) if cached else None


def values(store: Store, arm: Arm) -> dict[str, float]:
    """The numbers of all probes that have ended for this arm."""
    results = (read(store, arm, name) for name in PROBES)
    complete = (result for result in results if result and result.is_complete)
    return {name: value for result in complete for name, value in result.record["values"].items()}


def shipped_path(recorded: Arm, name: str) -> Path:
    return shipped.FOLDER / f"{recorded.id}.{name}-{PROBES[name].version}{arm_file.SUFFIX}"


def write_shipped(path: Path, result: Result) -> None:
    record = np.frombuffer(json.dumps(result.record).encode(), np.uint8)
    files.write_bytes(path, gzip.compress(save({**result.arrays, "record": record}), mtime=0))


def read_shipped(path: Path) -> Result | None:
    """Like an entry of the cache, a damaged file counts as absent."""
    try:
        arrays = load(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, zlib.error, SafetensorError):
        return None
    record = json.loads(arrays.pop("record").tobytes())
    return Result(arrays, record)


def complete(lane: Lane, store: Store, arms: Sequence[Arm], name: str) -> None:
    """Probe finished arms in the workers of a command's lane, and wait for the results."""
    futures = [lane.submit(Job(f"{_JOBS}:run", (store, arm, name))) for arm in arms]
    for future in futures:
        future.result()


class ProbeClient(AbstractContextManager["ProbeClient"]):
    """Probes have a worker of their own, so that they never stand in the queue for training."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lane = Lane("probe", slots=_SLOTS, warm_up=f"{_JOBS}:warm_up", idle=IDLE)

    def __exit__(self, *_: object) -> None:
        self._lane.close()

    def warm(self, viewer: str, owner: str = "") -> None:
        """Have the worker import torch while the viewer's arms are still training."""
        if not self._lane.pids:
            self._lane.request(viewer, [Job(f"{_JOBS}:warm_up", id="warm up")], owner=owner)

    def request(self, viewer: str, arms: Sequence[Arm], name: str, owner: str = "") -> str | None:
        """Probe these arms in place of the viewer's earlier ones. Ask again to keep that going.

        Returns why the worker failed, if it has. The next request then tries again.
        """
        jobs = [Job(f"{_JOBS}:run", (self._store, arm, name), key(arm, name)) for arm in arms]
        failures = [self._lane.failures[job.id] for job in jobs if job.id in self._lane.failures]
        self._lane.request(viewer, [] if failures else jobs, owner=owner)
        self._lane.retry(job.id for job in jobs)
        return failures[0] if failures else None
