"""A site's slow work, on all cores: training its arms, projecting them and packing them."""

import time
from collections.abc import Collection, Mapping
from pathlib import Path

from gdvm.errors import TrainingError
from gdvm.lessons import distortion, grid_training
from gdvm.lessons.distortion import ProjectedSpace
from gdvm.progress import Report
from gdvm.publish.experiments import ProjectionRequest
from gdvm.publish.probe_files import ProbeRequest
from gdvm.runs import disk_cap
from gdvm.runs.arm import Arm, Run
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.store import Store
from gdvm.storage.files import name_for
from gdvm.training.comparison import Comparison
from gdvm.training.recipe import Recipe
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane

_PACK = "gdvm.publish.packing_job:pack"
_PACK_PROBE = "gdvm.publish.packing_job:pack_probe"
_POLL_SECONDS = 0.5
_PROJECTIONS_AT_ONCE = 4


def rounding(store: Store, device: str, report: Report) -> str:
    """A name for how this machine rounds: a hash of the test scores of one short training."""
    with Scheduler(store, 1) as scheduler:
        report("Starting PyTorch", 0, 0)
        (run,) = grid_training.plan(scheduler, [Comparison((Recipe(epochs=1),))], device)
        grid_training.train(scheduler, run.arms, report)
    return name_for(store.outcome(run.arms[0]))


def compute(
    store: Store,
    missing: Mapping[Recipe, Path],
    missing_probes: Mapping[ProbeRequest, Path],
    requests: Collection[ProjectionRequest],
    device: str,
    report: Report,
) -> dict[ProjectionRequest, ProjectedSpace]:
    """Write the missing files of arms and probes, and return the lessons' projections."""
    also_needed = [request.recipe for request in missing_probes]
    also_needed += [request.recipe for request in requests]
    if not (recipes := dict.fromkeys([*missing, *also_needed])):
        return {}
    with Scheduler(store, min(len(recipes), grid_training.all_cores())) as scheduler:
        report("Starting PyTorch", 0, 0)
        runs = grid_training.plan(scheduler, (Comparison((recipe,)) for recipe in recipes), device)
        arms = {recipe: run.arms[0] for recipe, run in zip(recipes, runs, strict=True)}
        grid_training.train(scheduler, arms.values(), report)
        devices = scheduler.devices()
    jobs = [Job(_PACK, (store, arms[recipe], path)) for recipe, path in missing.items()]
    jobs += [
        Job(_PACK_PROBE, (store, arms[request.recipe], request, path))
        for request, path in missing_probes.items()
    ]
    to_project = {
        request: arms[request.recipe]
        for request in requests
        if "test" in (store.outcome(arms[request.recipe]) or {})
    }
    projected = _pack_and_project(store, jobs, to_project, report)
    disk_cap.enforce(store, devices)
    return projected


def _pack_and_project(
    store: Store, jobs: Collection[Job], arms: Mapping[ProjectionRequest, Arm], report: Report
) -> dict[ProjectionRequest, ProjectedSpace]:
    """Do both at the same time, since UMAP takes a minute of one core to compile."""
    projected: dict[ProjectionRequest, ProjectedSpace] = {}
    with Lane("packing", grid_training.all_cores()) as lane, ProjectionClient(store) as client:
        futures = [lane.submit(job) for job in jobs]
        while True:
            waiting = [(k, request) for k, request in enumerate(arms) if request not in projected]
            for k, request in waiting[:_PROJECTIONS_AT_ONCE]:
                run, settings = Run.of([arms[request]]), request._asdict()
                settings["mapped"] = request.recipe.variant
                space = distortion.project(
                    store, client, f"site {k}", run, settings, request.methods
                )
                if space.failure:
                    raise TrainingError(space.failure)
                if not space.pending:
                    projected[request] = space
            # A job that has failed raises its error here.
            done = len([future.result() for future in futures if future.done()]) + len(projected)
            report("Projecting and packing", done, len(jobs) + len(arms))
            if done == len(jobs) + len(arms):
                return projected
            time.sleep(_POLL_SECONDS)
