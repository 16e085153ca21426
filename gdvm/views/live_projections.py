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


def _encoded(xy: Floats) -> wire.Json:
    """A projection's scale means nothing, so it is centred, with its farthest point at 1."""
    centred = xy - (xy.min(axis=0) + xy.max(axis=0)) / 2
    unit = centred / np.abs(centred).max()
    return {"xy": wire.floats(unit), "reach": np.abs(unit).max(axis=0).tolist()}


def encoded(projections: live_projections.Projections, index: int) -> wire.Json | None:
    """One frame's projection, which says so if it is that of an earlier frame."""
    if (xy := projections[index]) is None:
        return None
    is_earlier = index > 0 and xy is projections[index - 1]
    return _encoded(xy) | {"isEarlier": True} if is_earlier else _encoded(xy)


def answer(
    client: ProjectionClient, run: Run, algorithm: Any, starts: Any, viewer: str, owner: str = ""
) -> wire.Json:
    """Each arm's next few projections, from its entry in `starts`. Asking keeps them coming."""
    check_choice("method", algorithm, live_projections.METHODS)
    if not isinstance(starts, list) or len(starts) != len(run.arms):
        raise InputError("The request needs one start for each arm.")
    starts = [check_whole("A start", start, 0, 10**6) for start in starts]
    projections, complete, message = client.follow(viewer, run.arms, algorithm, owner)
    unsent = [range(start, len(of_arm)) for of_arm, start in zip(projections, starts, strict=True)]
    more = any(len(indices) > _BATCH for indices in unsent)
    return {
        "arms": [
            [encoded(of_arm, index) for index in indices[:_BATCH]]
            for of_arm, indices in zip(projections, unsent, strict=True)
        ],
        "more": more,
        "complete": complete and not more,
        "message": message,
    }
