"""Computing what a site needs of a trained arm, and writing its files, in a worker."""

from pathlib import Path

from gdvm.publish import arm_files, probe_files
from gdvm.publish.probe_files import ProbeRequest
from gdvm.runs import live_projection_job
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store


def pack(store: Store, arm: Arm, path: Path) -> None:
    run = Run.of([arm])
    live_projection_job.complete(store, run, "tsne")
    arm_files.write(store, arm, path)


def pack_probe(store: Store, arm: Arm, request: ProbeRequest, path: Path) -> None:
    from gdvm.probing import job  # It imports torch, which most packing does without.

    if "test" in (store.outcome(arm) or {}):
        job.complete(store, arm, request.name)
    probe_files.write(store, arm, request, path)
