"""Projections on request: from the cache, or by a job in the worker pool."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, replace
from typing import NamedTuple

from gdvm.analysis.projection import Picture, Settings
from gdvm.errors import TrainingError
from gdvm.runs import live_projections
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.storage.files import name_for
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane, may_work_ahead
from gdvm.workers.queue import Priority

_VERSION = 2  # Raise this when the same settings would give another picture.
_JOBS = "gdvm.runs.projection_job"
_SLOTS = 4  # The arms of a comparison play in step, so their live projections take turns.


class Projection(NamedTuple):
    picture: Picture | None = None
    progress: float | None = None
    """None until the worker has begun on it."""
    message: str | None = None


class ProjectionClient(AbstractContextManager["ProjectionClient"]):
    """UMAP has a worker to itself: its compilation is slow and must hold up nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._tsne = Lane("projection", slots=_SLOTS, warm_up=f"{_JOBS}:warm_up_tsne")
        self._umap = Lane("UMAP", slots=_SLOTS, warm_up=f"{_JOBS}:warm_up_umap")
        self._lanes = self._tsne, self._umap
        self._compiler = Lane("UMAP compiler", warm_up=f"{_JOBS}:compile_umap")

    def __exit__(self, *_: object) -> None:
        for lane in (*self._lanes, self._compiler):
            lane.close()

    def prepare(self) -> None:
        """Start the t-SNE worker, and wait until UMAP is compiled, unless `GDVM_WARM_UP` is 0.

        The process that compiles then ends, so that UMAP takes no memory until it is used.
        """
        if may_work_ahead():
            self._tsne.keep_warm()
            with self._compiler, suppress(TrainingError):  # UMAP's worker would report a fault.
                self._compiler.warm_up_result()

    def warm(self) -> None:
        """Start both workers ahead of need, unless `GDVM_WARM_UP` is 0."""
        if may_work_ahead():
            for lane in self._lane_and_other("umap"):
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
        above_2d: bool = False,
    ) -> list[Projection]:
        """The state of the projections of these (arm, step) frames. Ask again to keep them coming.

        With `drafts`, a t-SNE in progress answers with its picture so far. With `above_2d`, the
        projection is only for the arms that need a projection, and the others get μ itself.
        """
        store, asked = self._store, settings
        lane, other = self._lane_and_other(settings.method)
        answers, missing = [], []
        for arm, step in frames:
            plain = above_2d and not live_projections.is_needed(arm)
            settings = (replace(asked, method="pca") if plain else asked).essential()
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

    def follow(
        self,
        viewer: str,
        arms: Sequence[Arm],
        algorithm: str,
        owner: str = "",
        priority: Priority = Priority.NORMAL,
    ) -> tuple[list[live_projections.Projections], bool, str | None]:
        """Each arm's live projections so far, whether those are all, and why if the worker failed.

        Ask again to keep them coming. Owners take turns, as in `Lane.request`.
        """
        store, (lane, other) = self._store, self._lane_and_other(algorithm)
        by_arm, missing, complete = [], [], True
        for arm in arms:
            by_arm.append(
                live_projections.read(store, arm, algorithm)
                if live_projections.is_needed(arm)
                else []
            )
            is_whole = len(by_arm[-1]) == len(arm.steps) and not arm.is_watched  # That may grow.
            if not live_projections.is_needed(arm) or is_whole:
                continue
            complete &= store.outcome(arm) is not None
            if len(by_arm[-1]) < store.frame_count(arm):
                job = "gdvm.runs.live_projection_job:follow"
                missing.append(
                    Job(job, (store, arm, algorithm), live_projections.key(arm, algorithm))
                )
        lane.request(viewer, missing, owner=owner, priority=priority)
        other.request(viewer, [], owner=owner)
        failures = (lane.failures.get(job.id) for job in missing)
        return by_arm, complete and not missing, next(filter(None, failures), None)

    def _lane_and_other(self, algorithm: str) -> tuple[Lane, Lane]:
        if algorithm != "umap":
            return self._lanes
        self._compiler.close()  # UMAP's worker compiles the rest. Both would take too much memory.
        return self._umap, self._tsne
