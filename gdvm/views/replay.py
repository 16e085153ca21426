"""Packing a whole run into one small value, a bundle, which the live view plays without a server.

Points are kept as whole steps from where they were in the frame before. Those are small numbers,
which compress well, and rounding does not add up. assets/web/core/sources.js reads them.
"""

import base64
import gzip
import io
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gdvm.errors import InputError
from gdvm.plots import thumbnails
from gdvm.runs import live_projections
from gdvm.runs.arm import Arm, Run
from gdvm.runs.status import Status, stored_status
from gdvm.runs.store import Store
from gdvm.training.profile import HasProfile
from gdvm.views import arrays, points, script, wire
from gdvm.views.feed import Feed
from gdvm.views.live_projections import encoded

FORMAT = 1

_STEPS = 160  # From the origin to the farthest points: a step is about a pixel.
_LEAST_REACH = 0.25  # A collapsed latent is drawn no larger than the prior.
# The span of the class means has many coordinates, so its steps are this many times as long.
# A point is then off by a pixel or two, and a site's 64-D arm stays under 400 kB.
_SPAN_STEPS = {"span": 8, "spanFactors": 3}
_ELLIPSE_STEP = 0.06  # In log σ and in correlation.
_LARGEST_PNG = 400_000
_UNFINISHED = "Training had not finished when this was saved."


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")


def _floats(sent: str) -> NDArray[np.float64]:
    return np.asarray(np.nan_to_num(np.frombuffer(base64.b64decode(sent), "<f4")), np.float64)


class _Packer:
    """Packs the frames of one arm, which must be given in order."""

    def __init__(self) -> None:
        self._before: dict[str, NDArray[Any]] = {}

    def _moves(self, part: str, values: NDArray[Any], unit: float) -> wire.Json:
        before = self._before.get(part, np.zeros(len(values)))
        steps = np.rint((values - before) / unit)
        self._before[part] = before + steps * unit
        return {"unit": unit, "steps": [int(step) for step in steps.tolist()]}

    def pack(self, drawn: wire.Json) -> wire.Json:
        packed: wire.Json = {
            "metrics": {name: _rounded(value) for name, value in drawn["metrics"].items()},
            "reach": [_rounded(reach) for reach in drawn["reach"]],
        }
        unit = _rounded(max(*drawn["reach"], _LEAST_REACH) / _STEPS)
        packed["xy"] = self._moves("xy", _floats(drawn["xy"]), unit)
        for part in ("predicted", "confidence", "sigma"):
            if isinstance(drawn.get(part), list):
                packed[part] = self._moves(part, np.array(drawn[part]), 1)
        for part, length in _SPAN_STEPS.items():
            if part in drawn:
                values = arrays.from_shorts(drawn[part])
                packed[part] = self._moves(part, values, length * unit)
        if "covariance" in drawn:
            xx, xy, yy = _floats(drawn["covariance"]).reshape(-1, 3).T
            across, up = np.sqrt(np.maximum([xx, yy], 1e-18))
            shapes = np.concatenate([np.log(across), np.log(up), xy / (across * up)])
            packed["covariance"] = self._moves("covariance", shapes, _ELLIPSE_STEP)
        return drawn | packed

    def pack_projection(self, drawn: wire.Json) -> wire.Json:
        reach = [_rounded(reach) for reach in drawn["reach"]]
        return drawn | {"reach": reach, "xy": self._moves("xy", _floats(drawn["xy"]), 1 / _STEPS)}


def _packed_projections(store: Store, run: Run, method: str) -> list[list[wire.Json | None]] | None:
    """Each arm's live projections, if the cache has those of all its frames."""
    packed = []
    for arm in run.arms:
        count = store.frame_count(arm) if live_projections.is_needed(arm) else 0
        projections, packer = live_projections.read(store, arm, method)[:count], _Packer()
        if len(projections) < count:
            return None
        drawn = (encoded(projections, index) for index in range(count))
        packed.append([projection and packer.pack_projection(projection) for projection in drawn])
    return packed if any(packed) else None


def _status(store: Store, arm: Arm) -> Status:
    """A replay never gains a frame, so an unfinished arm counts as failed in it."""
    status = stored_status(store, arm)
    return status if status.ended else Status("failed", status.frames, message=_UNFINISHED)


def sheet_file(subject: HasProfile) -> tuple[str, bytes] | None:
    """The thumbnails of a run's points, as "png" or "jpeg". Feature vectors have none."""
    held_out = points.of(subject)
    if not thumbnails.can_show(held_out.shown.x):
        return None
    if len(held_out.sheet) <= _LARGEST_PNG:
        return "png", held_out.sheet
    buffer = io.BytesIO()
    Image.open(io.BytesIO(held_out.sheet)).save(buffer, "JPEG", quality=80)
    return "jpeg", buffer.getvalue()


def sheet(subject: HasProfile) -> str | None:
    """The thumbnails of a run's points, as a data: address."""
    if not (file := sheet_file(subject)):
        return None
    kind, content = file
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def bundle(store: Store, run: Run, *, images: bool = True) -> wire.Json:
    """Pack the run's frames so far, and with `images` the thumbnails of its points."""
    if not run.is_in_step:
        raise InputError("This run’s arms differ in length, so they cannot be played in step.")
    statuses, feed = [_status(store, arm) for arm in run.arms], Feed(store)
    drawn: list[wire.Json] = []
    while more := feed.frames(run, statuses, len(drawn)):
        drawn += more
    if not drawn:
        raise InputError("This run has no frame yet. Let it train, then try again.")
    packers, frames = [_Packer() for _ in run.arms], []
    for frame in drawn:
        arms = [
            arm and packer.pack(arm) for packer, arm in zip(packers, frame["arms"], strict=True)
        ]
        frames.append({"arms": arms, "sentence": frame["sentence"]})
    projections = {
        method: _packed_projections(store, run, method) for method in live_projections.METHODS
    }
    return {
        "format": FORMAT,
        "run": wire.describe(run),
        "statuses": [status._asdict() for status in statuses],
        "frames": frames,
        "maps": {method: packed for method, packed in projections.items() if packed},
        "sheet": sheet(run) if images else None,
    }


def compressed(content: wire.Json) -> bytes:
    """Gzipped JSON. The same content gives the same bytes."""
    return gzip.compress(json.dumps(content, separators=(",", ":")).encode(), 7, mtime=0)


def html(bundle: wire.Json, *, autoplay: bool = True, height: int = 560) -> str:
    """An HTML fragment that plays the bundle and needs nothing else. A page may hold several.

    It starts when it is scrolled into view. Without `autoplay` it opens on the last frame.
    """
    # In base64, no name of a class can be taken for markup.
    content = compressed({"bundle": bundle, "playing": autoplay, "height": height})
    code = script.linked("live/replay.js").replace("</", "<\\/")
    return (
        f'<div data-gdvm-replay="{base64.b64encode(content).decode()}">'
        "<noscript>The replay of this run needs JavaScript.</noscript></div>"
        f'<script type="module">{code}</script>'
    )
