"""The cache of each arm's live projections: one t-SNE or UMAP for each of its frames so far."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from gdvm.analysis.separation import Floats
from gdvm.errors import InputError
from gdvm.runs import prepared
from gdvm.runs.arm import Arm
from gdvm.runs.recordings import shipped
from gdvm.runs.store import Store
from gdvm.storage.files import Arrays, name_for

VERSION = 1  # Raise this when the same frames would give other projections.
METHODS = ("tsne", "umap")

_IN_AN_ENTRY = 8  # A new projection rewrites only its own entry, and a reader opens few files.
_UNTHINNED = 100

Projections = list[Floats | None]
"""A projection for each frame from the first on, or None where it would invent clusters.

A frame that is not among `projected_steps` has the very array of the frame before.
"""


def is_needed(arm: Arm) -> bool:
    return arm.profile.latent_dim > 2


def key(arm: Arm, algorithm: str) -> str:
    return name_for(arm.id, algorithm, VERSION)


def _entry_name(arm: Arm, algorithm: str, place: int) -> str:
    """The name of the cache's entry that holds the projection at this place among the arm's."""
    number = place // _IN_AN_ENTRY
    return f"{key(arm, algorithm)}-{number}" if number else key(arm, algorithm)


def projected_steps(store: Store, arm: Arm) -> list[int]:
    """The steps whose frames get a projection of their own.

    A watched loop may take any number of frames. After the first 100, every second is projected up
    to 200, every fourth up to 400, and so on. So is the last, once the loop has ended.
    """
    if not arm.is_watched:
        return list(arm.steps)
    steps = [step for step in arm.steps if step % 2 ** (step // _UNTHINNED).bit_length() == 0]
    if steps[-1] != arm.steps[-1] and store.outcome(arm):
        steps.append(arm.steps[-1])
    return steps


def _stored(store: Store, arm: Arm, algorithm: str) -> Projections:
    arrays, _ = prepared.projections(store).get(key(arm, algorithm)) or ({}, {})
    places = {step: place for place, step in enumerate(projected_steps(store, arm))}
    projections: Projections = []
    for step in arm.steps:
        if step not in places:
            projections.append(projections[-1])
            continue
        if str(step) not in arrays:
            entry = _entry_name(arm, algorithm, places[step])
            arrays, _ = store.live_projections.get(entry) or ({}, {})
        if (xy := arrays.get(str(step))) is None:
            break
        projections.append(xy if xy.size else None)
    return projections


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


def _arrays(steps: Iterable[int], by_step: dict[int, Floats | None]) -> Arrays:
    empty = np.zeros(0, np.float32)
    return {str(step): empty if (xy := by_step[step]) is None else xy for step in steps}


def write(store: Store, arm: Arm, algorithm: str, projections: Projections, start: int) -> None:
    """Store the projections of the frames from index `start` on."""
    by_step = dict(zip(arm.steps, projections, strict=False))
    steps = [step for step in projected_steps(store, arm) if step in by_step]
    for place in range(0, len(steps), _IN_AN_ENTRY):
        of_entry = steps[place : place + _IN_AN_ENTRY]
        if of_entry[-1] >= arm.steps[start]:
            name = _entry_name(arm, algorithm, place)
            store.live_projections.put(name, _arrays(of_entry, by_step), {})


def keep_prepared(store: Store, arm: Arm, algorithm: str) -> None:
    """Copy the arm's projections to what is prepared, in one entry."""
    by_step = dict(zip(arm.steps, read(store, arm, algorithm), strict=False))
    prepared.projections(store).put(key(arm, algorithm), _arrays(by_step, by_step), {})
