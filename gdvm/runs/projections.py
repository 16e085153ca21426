"""Projections on request: from the cache, or by a job in the worker pool."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import NamedTuple

from gdvm.analysis.projection import Picture, Settings
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.storage.files import name_for
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane, may_work_ahead

_VERSION = 2  # Raise this when the same settings would give another picture.
_JOBS = "gdvm.runs.projection_job"


class Projection(NamedTuple):
    picture: Picture | None = None
    progress: float | None = None
    """None until the worker has begun on it."""
    message: str | None = None


class ProjectionClient(AbstractContextManager["ProjectionClient"]):
    """UMAP has a worker to itself: its compilation is slow and must hold up nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._tsne = Lane("projection", warm_up=f"{_JOBS}:warm_up_tsne")
        self._umap = Lane("UMAP", warm_up=f"{_JOBS}:warm_up_umap")
        self._lanes = self._tsne, self._umap

    def __exit__(self, *_: object) -> None:
        for lane in self._lanes:
            lane.close()

    def warm(self) -> None:
        """Start the workers ahead of need, unless `GDVM_WARM_UP` is 0."""
        if may_work_ahead():
            for lane in self._lanes:
                lane.keep_warm()

    def retry(self) -> None:
        for lane in self._lanes:
            lane.retry(lane.failures)

    def request(
        self,
        viewer: str,
        frames: Sequence[tuple[Arm, int]],
        settings: Settings,
        *,
        drafts: bool = False,
    ) -> list[Projection]:
        """How the pictures of these (arm, step) frames stand. Ask again to keep them coming.

        With `drafts`, a t-SNE in progress answers with its map so far.
        """
        store, settings = self._store, settings.essential()
        lane, other = self._lanes[::-1] if settings.method == "umap" else self._lanes
        answers, missing = [], []
        for arm, step in frames:
            key = name_for(arm.id, step, asdict(settings), _VERSION)
            progress = lane.progress.get(key)
            if cached := store.projections.get(key):
                arrays, record = cached
                answers.append(Projection(Picture(xy=arrays["xy"], **record), 1.0))
                continue
            missing.append(Job(f"{_JOBS}:compute", (store, key, arm, step, settings), key))
            if progress:
                answers.append(Projection(progress.detail if drafts else None, progress.share))
            else:
                answers.append(Projection(message=lane.failures.get(key)))
        lane.request(viewer, missing)
        other.request(viewer, [])
        return answers
