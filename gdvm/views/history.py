"""A comparison's metrics over time."""

from collections.abc import Mapping
from typing import NamedTuple

from gdvm.runs import probes
from gdvm.runs.arm import Run
from gdvm.runs.status import stored_status
from gdvm.runs.store import Store
from gdvm.training.frames import Metrics
from gdvm.views import points
from gdvm.views.feed import frames_ready


class History(NamedTuple):
    epochs: list[float]
    """The epoch of each frame so far."""
    metrics: dict[str, list[Metrics]]
    """The validation metrics at each frame, by the arm's name. A diverged arm has fewer."""
    tests: dict[str, Metrics]
    """The test scores of the arms that have finished."""
    finished: bool
    """Whether every arm has finished or diverged."""
    probed: Mapping[str, Metrics] = {}
    """The numbers of the probes that have been run on each arm."""


def of_run(store: Store, run: Run) -> History:
    statuses = {arm: stored_status(store, arm) for arm in run.arms}
    count, held_out = frames_ready(list(statuses.values())), points.of(run)
    return History(
        [step / run.profile.steps_per_epoch for step in run.steps[:count]],
        {
            arm.name: [
                held_out.metrics(store.frame(arm, step))
                for step in arm.steps[: min(count, status.frames)]
            ]
            for arm, status in statuses.items()
        },
        {arm.name: status.test for arm, status in statuses.items() if status.test is not None},
        all(status.is_final for status in statuses.values()),
        {arm.name: probes.values(store, arm) for arm in run.arms},
    )
