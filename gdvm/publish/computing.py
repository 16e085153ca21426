"""A site's slow work, on all cores: training its arms, mapping them and packing them."""

import time
from collections.abc import Collection, Mapping
from pathlib import Path

from gdvm.errors import TrainingError
from gdvm.lessons import distortion, grid_training
from gdvm.lessons.distortion import ProjectedSpace
from gdvm.progress import Report
from gdvm.publish.experiments import MapRequest
from gdvm.runs import disk_cap
from gdvm.runs.arm import Arm, Run
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane

_PACK = "gdvm.publish.packing_job:pack"
_LOOK = 0.5  # Seconds.
_MAPS_AT_ONCE = 4


def compute(
    store: Store,
    missing: Mapping[Recipe, Path],
    requests: Collection[MapRequest],
    device: str,
    report: Report,
) -> dict[MapRequest, ProjectedSpace]:
    """Write the missing arms' files, and return the lessons' maps. A diverged arm has none."""
    if not (recipes := dict.fromkeys([*missing, *(request.recipe for request in requests)])):
        return {}
    with Scheduler(store, min(len(recipes), grid_training.all_cores())) as scheduler:
        report("Starting PyTorch", 0, 0)
        runs = grid_training.plan(scheduler, (Comparison((each,)) for each in recipes), device)
        arms = {recipe: run.arms[0] for recipe, run in zip(recipes, runs, strict=True)}
        grid_training.train(scheduler, arms.values(), report)
        devices = scheduler.devices()
    jobs = [Job(_PACK, (store, arms[recipe], path)) for recipe, path in missing.items()]
    mapped = {
        r: arms[r.recipe] for r in requests if "test" in (store.outcome(arms[r.recipe]) or {})
    }
    drawn = _pack_and_map(store, jobs, mapped, report)
    disk_cap.enforce(store, devices)
    return drawn


def _pack_and_map(
    store: Store, jobs: Collection[Job], mapped: Mapping[MapRequest, Arm], report: Report
) -> dict[MapRequest, ProjectedSpace]:
    """Side by side, since UMAP takes a minute of one core to compile."""
    drawn: dict[MapRequest, ProjectedSpace] = {}
    with Lane("packing", grid_training.all_cores()) as lane, ProjectionClient(store) as client:
        futures = [lane.submit(job) for job in jobs]
        while True:
            waiting = [(k, request) for k, request in enumerate(mapped) if request not in drawn]
            for k, request in waiting[:_MAPS_AT_ONCE]:
                run, settings = Run.of([mapped[request]]), request._asdict()
                settings["mapped"] = request.recipe.variant
                found = distortion.project(
                    store, client, f"site {k}", run, settings, request.methods
                )
                if found.failure:
                    raise TrainingError(found.failure)
                if not found.pending:
                    drawn[request] = found
            # A job that has failed raises its error here.
            done = len([future.result() for future in futures if future.done()]) + len(drawn)
            report("Mapping and packing", done, len(jobs) + len(mapped))
            if done == len(jobs) + len(mapped):
                return drawn
            time.sleep(_LOOK)
