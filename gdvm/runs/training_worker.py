"""A worker process that trains the arms it is given, in short turns.

Orders are {"arms": [id, …]}. It reports {"devices": …} once, then {"arm", "step"} after each
turn, with "ended" or "failed" on an arm's last.
"""

import gc
import sys
import traceback
from pathlib import Path

from gdvm.errors import InputError
from gdvm.runs.store import Store
from gdvm.storage.files import explain
from gdvm.training.recipe import Recipe
from gdvm.workers.process import Parent

_TURN = 0.04  # Seconds; also the longest that a new arm waits for one that nobody watches now.


def reason(error: Exception, store: Store) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        return explain(error, store.root)
    if isinstance(error, MemoryError) or "memory" in str(error).lower():
        return "Training ran out of memory. Close other programs or choose a smaller network."
    traceback.print_exception(error)
    return f"Training failed with {type(error).__name__}. The terminal has the details."


def main(store: Store) -> None:
    parent = Parent()
    from gdvm.runs.training_job import ArmTraining
    from gdvm.training import hardware
    from gdvm.training.trainer import Trainer

    hardware.act_as_worker()
    # torch imports and prepares much on its first step. Pay for that before anyone is waiting.
    warm = Trainer(Recipe(), hardware.available()[-1])
    warm.step()
    warm.frame()
    del warm
    gc.freeze()  # A full collection over torch's objects would stall an arm for a moment.
    parent.send(devices=hardware.available())

    jobs: dict[str, ArmTraining | None] = {}
    while True:
        if order := parent.latest(wait=not jobs):
            # New arms go first, so that a change shows at once.
            kept = {name: job for name, job in jobs.items() if name in order["arms"]}
            jobs = {name: None for name in order["arms"] if name not in kept} | kept
        if not jobs:
            continue
        name = next(iter(jobs))
        try:
            job = jobs.pop(name) or ArmTraining(store, store.arm(name))
            ended = job.advance(_TURN)
        except Exception as error:
            parent.send(arm=name, failed=reason(error, store))
            continue
        parent.send(arm=name, step=job.trainer.steps_done, ended=ended)
        if not ended:
            jobs[name] = job
        del job


if __name__ == "__main__":
    main(Store(Path(sys.argv[1])))
