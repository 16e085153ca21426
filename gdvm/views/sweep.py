"""A recorded sweep: the end of one comparison at each stop of the β slider, for the live view."""

from dataclasses import replace
from functools import lru_cache

from gdvm.errors import InputError
from gdvm.runs.arm import Run
from gdvm.runs.recordings import shipped
from gdvm.runs.status import Status
from gdvm.runs.store import Store
from gdvm.views import feed, replay, wire


def _end(store: Store, arm_ids: list[str]) -> wire.Json:
    """A bundle in which only the last frame has points and a sentence."""
    recordings = [shipped.read(arm_id) for arm_id in arm_ids]
    run = Run.of(recording.arm for recording in recordings)
    last_frame_alone = Run.of(replace(arm, steps=arm.steps[-1:]) for arm in run.arms)
    (last_frame,) = replay.bundle(store, last_frame_alone, images=False)["frames"]
    metrics = {arm.name: shipped.read(arm.id).metrics for arm in run.arms}
    last = len(run.steps) - 1
    (last_frame["sentence"],) = feed.sentences(run, metrics, range(last, last + 1))
    reaches = [arm["reach"] for arm in last_frame["arms"]]
    earlier_frames = []
    for index in range(last):
        curves = zip(metrics.values(), reaches, strict=True)
        arms = [{"metrics": curve[index], "reach": reach} for curve, reach in curves]
        earlier_frames.append({"arms": arms, "sentence": ""})
    statuses = [
        Status("done", len(run.steps), run.steps[-1], test=recording.test)
        for recording in recordings
    ]
    return {
        "run": wire.describe(run),
        "statuses": [status._asdict() for status in statuses],
        "frames": [*earlier_frames, last_frame],
    }


@lru_cache(4)
def compressed(store: Store, sweep_id: str) -> bytes:
    """The gzipped JSON that assets/web/live/sweep.js reads."""
    if not (stops := shipped.index()["sweeps"].get(sweep_id)):
        raise InputError("There is no such recording. Reload the page.")
    betas = [shipped.read(arm_ids[-1]).arm.recipe.beta for arm_ids in stops]
    return replay.compressed({"betas": betas, "bundles": [_end(store, ids) for ids in stops]})
