"""How a worker process is started."""

import psutil

from gdvm.workers.job import Job
from gdvm.workers.pool import Lane
from gdvm.workers.process import low_priority


def priority_of_a_new_worker():
    with Lane("test") as lane:
        return psutil.Process(lane.run(Job("os:getpid"))).nice()


def test_workers_have_their_parents_priority_unless_the_app_lowers_it():
    mine = psutil.Process().nice()
    with low_priority():
        lowered = priority_of_a_new_worker()
    assert lowered == getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", max(10, mine))
    assert priority_of_a_new_worker() == mine
