"""Compute backbone features in the worker pool, for a caller that should not import torch."""

from gdvm.data import catalogue
from gdvm.progress import Report
from gdvm.workers import worker
from gdvm.workers.job import Job
from gdvm.workers.pool import Lane


def ensure(name: str, report: Report) -> None:
    """Run `catalogue.ensure` on all cores. If `report` raises, the worker is stopped."""
    if not catalogue.is_present(name):
        with Lane("backbone", env={}) as lane:
            lane.run(Job("gdvm.data.catalogue:ensure", (name, worker.report)), report)
