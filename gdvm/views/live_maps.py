"""An arm's live maps in the form that assets/web/live/maps.js reads."""

from typing import Any

import numpy as np

from gdvm.analysis.separation import Floats
from gdvm.errors import InputError, check_choice, check_whole
from gdvm.runs import live_maps
from gdvm.runs.arm import Run
from gdvm.runs.projections import ProjectionClient
from gdvm.views import wire

_BATCH = 8


def drawn_map(xy: Floats) -> wire.Json:
    """A map's coordinates mean nothing, so it is centred, and its farthest point put at 1."""
    centred = xy - (xy.min(axis=0) + xy.max(axis=0)) / 2
    unit = centred / np.abs(centred).max()
    return {"xy": wire.floats(unit), "reach": np.abs(unit).max(axis=0).tolist()}


def answer(
    client: ProjectionClient, run: Run, method: Any, starts: Any, viewer: str, owner: str = ""
) -> wire.Json:
    """Each arm's next few maps, from its entry in `starts`. Asking keeps the maps coming."""
    check_choice("method", method, live_maps.METHODS)
    if not isinstance(starts, list) or len(starts) != len(run.arms):
        raise InputError("The request needs one start for each arm.")
    starts = [check_whole("A start", start, 0, 10**6) for start in starts]
    maps, complete, message = client.follow(viewer, run.arms, method, owner)
    unsent = [each[start:] for each, start in zip(maps, starts, strict=True)]
    more = any(len(each) > _BATCH for each in unsent)
    return {
        "arms": [
            [None if xy is None else drawn_map(xy) for xy in each[:_BATCH]] for each in unsent
        ],
        "more": more,
        "complete": complete and not more,
        "message": message,
    }
