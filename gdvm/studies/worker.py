"""A worker process that carries out a study's orders, one at a time; see `work`."""

import sys
from pathlib import Path

from gdvm.runs.store import Store
from gdvm.workers.process import Parent


def main(store: Store) -> None:
    parent = Parent()
    from gdvm.studies.executors.jobs import perform
    from gdvm.training import hardware

    hardware.act_as_worker()
    while order := parent.latest(wait=True):
        parent.send(answer=perform(order, store, lambda step: parent.send(step=step)))


if __name__ == "__main__":
    main(Store(Path(sys.argv[1])))
