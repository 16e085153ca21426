"""The cache of each arm's live maps: one t-SNE or UMAP for each of its frames so far."""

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

VERSION = 1  # Raise this when the same frames would give other maps.
METHODS = ("tsne", "umap")

Maps = list[Floats | None]
"""From the first frame on. None stands for a frame whose map would invent clusters."""


def needs_maps(arm: Arm) -> bool:
    return arm.profile.latent_dim > 2


def key(arm: Arm, method: str) -> str:
    return name_for(arm.id, method, VERSION)


def _own(store: Store, arm: Arm, method: str) -> Maps:
    name = key(arm, method)
    arrays, _ = prepared.maps(store).get(name) or store.live_maps.get(name) or ({}, {})
    names = takewhile(arrays.__contains__, map(str, arm.steps))
    return [arrays[name] if arrays[name].size else None for name in names]


def read(store: Store, arm: Arm, method: str) -> Maps:
    """A steered or lengthened arm begins with the maps of the frames that it took over."""
    if arm.is_recorded and (recorded := shipped.read(arm.id).projections(method)):
        return list(recorded)
    maps = _own(store, arm, method)
    if not maps and arm.parent:
        with suppress(OSError, InputError):
            parent = store.arm(arm.parent)
            inherited = zip(arm.steps, parent.steps, _own(store, parent, method), strict=False)
            for step, parents_step, xy in inherited:
                if arm.history(step) != parent.history(parents_step):
                    break
                maps.append(xy)
    return maps


def write(store: Store, arm: Arm, method: str, maps: Maps, *, is_prepared: bool = False) -> None:
    arrays = {
        str(step): np.zeros(0, np.float32) if xy is None else xy
        for step, xy in zip(arm.steps, maps, strict=False)
    }
    (prepared.maps(store) if is_prepared else store.live_maps).put(key(arm, method), arrays, {})
