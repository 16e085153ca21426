"""Jobs for the pool's tests. They import nothing slow."""

import time
from itertools import count

from gdvm.workers.worker import report


def fail(error):
    raise error


def count_alone():
    for step in count(1):
        report("Counting", step, 0)
        time.sleep(0.01)


def count_in_turns():
    for step in count(1):
        report("Counting", step, 0)
        time.sleep(0.01)
        yield


def start_a_worker_and_count():
    from gdvm.workers.job import Job
    from gdvm.workers.pool import Lane

    pid = Lane("inner").run(Job("os:getpid"))
    while True:
        report("Counting", detail=pid)
        time.sleep(0.01)
