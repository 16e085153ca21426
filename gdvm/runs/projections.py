"""Projections on request: from the cache, or by a worker process."""

import os
import threading
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple, Self

import numpy as np

from gdvm.analysis.projection import Picture, Settings
from gdvm.runs.arm import Arm
from gdvm.runs.scheduler import LEASE
from gdvm.runs.store import Store
from gdvm.storage.files import name_for
from gdvm.workers.process import Message, Worker

_VERSION = 2  # Raise this when the same settings would give another picture.
_KILLED = "The projection’s process stopped unexpectedly, perhaps for lack of memory. Try again."


class Projection(NamedTuple):
    picture: Picture | None = None
    progress: float | None = None
    """None until the worker has begun on it."""
    message: str | None = None


class ProjectionClient:
    """UMAP has a worker to itself: its compilation is slow and must hold up nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._workers: dict[str, Worker] = {}
        self._orders: dict[str, list[Message]] = {"tsne": [], "umap": []}
        self._viewers: dict[str, tuple[float, list[Message]]] = {}
        self._states: dict[str, Projection] = {}
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
            workers = list(self._workers.values())
        for worker in workers:
            worker.stop()

    def warm(self) -> None:
        """Start the workers ahead of need, unless `GDVM_WARM_UP` is 0."""
        if os.environ.get("GDVM_WARM_UP") == "0":
            return
        with self._lock:
            for lane in self._orders:
                self._worker(lane)

    def retry(self) -> None:
        with self._lock:
            self._states = {key: state for key, state in self._states.items() if not state.message}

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
        essential = asdict(settings.essential())
        answers, missing = [], []
        with self._lock:
            for arm, step in frames:
                key = name_for(arm.id, step, essential, _VERSION)
                if cached := self._store.projections.get(key):
                    arrays, record = cached
                    answers.append(Projection(Picture(xy=arrays["xy"], **record), 1.0))
                    continue
                state = self._states.get(key, Projection())
                answers.append(state if drafts else state._replace(picture=None))
                missing.append({"key": key, "arm": arm.id, "step": step, "settings": essential})
            self._viewers[viewer] = time.monotonic() + LEASE, missing
            self._assign()
        return answers

    def _worker(self, lane: str) -> Worker:
        if lane not in self._workers:
            module = "gdvm.runs.projection_job"
            self._workers[lane] = Worker(module, self._store.root, self._receive, lane)
        return self._workers[lane]

    def _assign(self) -> None:
        if self._closed:
            return
        now = time.monotonic()
        self._viewers = {name: held for name, held in self._viewers.items() if held[0] > now}
        wanted = {job["key"]: job for _, jobs in self._viewers.values() for job in jobs}
        self._states = {key: state for key, state in self._states.items() if key in wanted}
        for lane, before in self._orders.items():
            jobs = [
                job
                for key, job in wanted.items()
                if (job["settings"]["method"] == "umap") == (lane == "umap")
                and not self._states.get(key, Projection()).message
            ]
            if jobs != before:
                self._orders[lane] = jobs
                self._worker(lane).send({"jobs": jobs})

    def _receive(self, worker: Worker, message: Message | None) -> None:
        with self._lock:
            lane = next(lane for lane, other in self._workers.items() if other is worker)
            if message is None:
                for job in self._orders[lane]:
                    self._states[job["key"]] = Projection(message=_KILLED)
                del self._workers[lane]
                self._orders[lane] = []
            else:
                progress = message.get("progress", 1.0)
                xy = message.get("draft")
                draft = Picture("draft", np.reshape(xy, (-1, 2))) if xy else None
                self._states[message["key"]] = Projection(draft, progress, message.get("failed"))
            self._assign()
