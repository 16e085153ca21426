"""An arm's live projections in the form that assets/web/live/maps.js reads."""

from typing import Any

import numpy as np

from gdvm.analysis.separation import Floats
from gdvm.errors import InputError, check_choice, check_whole
from gdvm.runs import live_projections
from gdvm.runs.arm import Run
from gdvm.runs.projections import ProjectionClient
from gdvm.views import wire

_BATCH = 8


def encoded(xy: Floats) -> wire.Json:
    """A projection's scale means nothing, so it is centred, with its farthest point at 1."""
    centred = xy - (xy.min(axis=0) + xy.max(axis=0)) / 2
    unit = centred / np.abs(centred).max()
    return {"xy": wire.floats(unit), "reach": np.abs(unit).max(axis=0).tolist()}


def answer(
    client: ProjectionClient, run: Run, algorithm: Any, starts: Any, viewer: str, owner: str = ""
) -> wire.Json:
    """Each arm's next few projections, from its entry in `starts`. Asking keeps them coming."""
    check_choice("method", algorithm, live_projections.METHODS)
    if not isinstance(starts, list) or len(starts) != len(run.arms):
        raise InputError("The request needs one start for each arm.")
    starts = [check_whole("A start", start, 0, 10**6) for start in starts]
    projections, complete, message = client.follow(viewer, run.arms, algorithm, owner)
    unsent = [of_arm[start:] for of_arm, start in zip(projections, starts, strict=True)]
    more = any(len(of_arm) > _BATCH for of_arm in unsent)
    return {
        "arms": [
            [None if xy is None else encoded(xy) for xy in of_arm[:_BATCH]] for of_arm in unsent
        ],
        "more": more,
        "complete": complete and not more,
        "message": message,
    }
