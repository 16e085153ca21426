"""Computing a trained arm's live t-SNE and writing its file of the site, in a worker."""

from pathlib import Path

from gdvm.publish import arm_files
from gdvm.runs import live_projection_job
from gdvm.runs.arm import Arm, Run
from gdvm.runs.store import Store


def pack(store: Store, arm: Arm, path: Path) -> None:
    run = Run.of([arm])
    live_projection_job.complete(store, run, "tsne")
    arm_files.write(store, arm, path)
