"""The cache of each arm's live projections: one t-SNE or UMAP for each of its frames so far."""

from contextlib import suppress
from itertools import takewhile

import numpy as np

from gdvm.analysis.separation import Floats
from gdvm.errors import InputError
from gdvm.runs import prepared
from gdvm.runs.arm import Arm
from gdvm.runs.recordings import shipped
from gdvm.runs.store import Store
from gdvm.storage.files import name_for

VERSION = 1  # Raise this when the same frames would give other projections.
METHODS = ("tsne", "umap")

Projections = list[Floats | None]
"""One for each frame from the first on. None stands for one that would invent clusters."""


def is_needed(arm: Arm) -> bool:
    return arm.profile.latent_dim > 2


def key(arm: Arm, algorithm: str) -> str:
    return name_for(arm.id, algorithm, VERSION)


def _stored(store: Store, arm: Arm, algorithm: str) -> Projections:
    name = key(arm, algorithm)
    arrays, _ = (
        prepared.projections(store).get(name) or store.live_projections.get(name) or ({}, {})
    )
    names = takewhile(arrays.__contains__, map(str, arm.steps))
    return [arrays[name] if arrays[name].size else None for name in names]


def read(store: Store, arm: Arm, algorithm: str) -> Projections:
    """The arm's projections. A steered or lengthened arm inherits those of its first frames."""
    if arm.is_recorded and (recorded := shipped.read(arm.id).projections(algorithm)):
        return list(recorded)
    projections = _stored(store, arm, algorithm)
    if not projections and arm.parent:
        with suppress(OSError, InputError):
            parent = store.arm(arm.parent)
            inherited = zip(
                arm.steps, parent.steps, _stored(store, parent, algorithm), strict=False
            )
            for step, parents_step, xy in inherited:
                if arm.history(step) != parent.history(parents_step):
                    break
                projections.append(xy)
    return projections


def write(
    store: Store, arm: Arm, algorithm: str, projections: Projections, *, is_prepared: bool = False
) -> None:
    arrays = {
        str(step): np.zeros(0, np.float32) if xy is None else xy
        for step, xy in zip(arm.steps, projections, strict=False)
    }
    (prepared.projections(store) if is_prepared else store.live_projections).put(
        key(arm, algorithm), arrays, {}
    )
