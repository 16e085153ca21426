"""Computing a projection into the cache, in a worker."""

from contextlib import suppress
from functools import partial
from importlib import import_module

import numpy as np
import psutil

from gdvm.analysis.diagnosis import is_collapsed
from gdvm.analysis.embeddings import embed
from gdvm.analysis.projection import Picture, Settings, project
from gdvm.analysis.separation import Floats
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.storage.files import writing_to
from gdvm.workers.imports import import_sklearn
from gdvm.workers.worker import report


def _warm_up(method: str) -> None:
    """Import and compile before the first request."""
    import_sklearn()
    few = np.random.default_rng(0).normal(size=(20, 3))
    embed(few, Settings(method, neighbours=2), lambda *_: None)
    import_module("gdvm.runs.live_projection_job")


warm_up_tsne, warm_up_umap = partial(_warm_up, "tsne"), partial(_warm_up, "umap")


def compile_umap() -> None:
    """Fill numba's cache on disk, with only the CPU time that nothing else wants."""
    with suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    warm_up_umap()


def _report(share: float, xy: Floats | None) -> None:
    report("Projecting", round(1000 * share), 1000, None if xy is None else Picture("draft", xy))


def compute(store: Store, key: str, arm: Arm, step: int, settings: Settings) -> None:
    """The job: project one frame, and cache the picture under `key`."""
    if store.projections.get(key):
        return
    frame, untrained = store.frame(arm, step), store.frame(arm, 0)
    collapsed = is_collapsed(frame.metrics, untrained.metrics)
    kind, xy, note = project(frame.mu, settings, embed, _report, collapsed=collapsed)
    with writing_to(store.root):
        store.projections.put(key, {"xy": xy}, {"kind": kind, "note": note})
