"""What all sessions share, for as long as the server runs."""

import gc
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

from gdvm.classroom.wall import Wall
from gdvm.data import sources
from gdvm.errors import TrainingError, hiding_folders
from gdvm.export.client import ExportClient
from gdvm.paths import APP_ROOT
from gdvm.runs.disk_cap import Keeper
from gdvm.runs.probes import ProbeClient
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.server import gate
from gdvm.server.relay import Relay
from gdvm.server.turns import Turns
from gdvm.views.feed import Feed
from gdvm.workers.pool import Lane
from gdvm.workers.process import low_priority

_OPEN_FILES = 10_240  # The most that every macOS grants.


@dataclass(frozen=True)
class Services:
    store: Store
    scheduler: Scheduler
    projections: ProjectionClient
    gifs: Lane
    feed: Feed
    relay: Relay
    wall: Wall | None
    """The class's results, or None outside a classroom."""
    exports: ExportClient
    predictions: ExportClient
    """Predictions have a worker of their own, so that a long export does not delay them."""
    turns: Turns
    probes: ProbeClient


_running: list[Services] = []


def current() -> Services:
    return _running[-1]


def _allow_more_open_files() -> None:
    """Raise the limit on open files: macOS allows 256, and each student takes about seven."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if soft != resource.RLIM_INFINITY and soft < wanted:
            with suppress(OSError, ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _prepare_projections(scheduler: Scheduler, projections: ProjectionClient) -> None:
    """Prepare t-SNE and UMAP after the training workers, which the first screen may need."""
    with suppress(TrainingError):
        scheduler.devices()
        projections.prepare()


def _private_folders(store: Store) -> dict[Path, str]:
    """What a class is told in place of the server's paths, which may hold the teacher's name."""
    data = dict.fromkeys(sources.roots()[:-1], "GDVM_DATA")
    return {APP_ROOT: "gdvm", **data, store.root: "GDVM_HOME"}


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    _allow_more_open_files()
    store, room = Store(), gate.room()
    # The server's matrices are small, and idle BLAS threads would spin on the workers' cores.
    with (
        threadpool_limits(1),
        low_priority(),
        hiding_folders(_private_folders(store) if room else {}),
        Scheduler(store) as scheduler,
        ProjectionClient(store) as projections,
        Lane("GIF", idle=5) as gifs,  # It starts in a moment, so it need not keep its memory.
        ExportClient(store) as exports,
        ExportClient(store, "prediction") as predictions,
        ProbeClient(store) as probes,
        Keeper(scheduler),
        Turns() as turns,
    ):
        feed, wall = Feed(store), Wall(room.folder, scheduler) if room else None
        relay = Relay(scheduler, feed, turns.waiting)
        _running.append(
            Services(
                store,
                scheduler,
                projections,
                gifs,
                feed,
                relay,
                wall,
                exports,
                predictions,
                turns,
                probes,
            )
        )
        threading.Thread(
            target=_prepare_projections, args=(scheduler, projections), daemon=True
        ).start()
        gc.freeze()  # A full collection over the libraries' objects would stall every page.
        yield
