"""A comparison's metrics over time."""

from typing import NamedTuple

from gdvm.runs.arm import Run
from gdvm.runs.store import Store
from gdvm.training.frames import Metrics


class History(NamedTuple):
    epochs: list[float]
    """That of each frame so far."""
    metrics: dict[str, list[Metrics]]
    """The validation figures at each frame, by the arm's name. One that diverged has fewer."""
    tests: dict[str, Metrics]
    """The test figures of the arms that have finished."""
    finished: bool
    """Whether every arm has finished or diverged."""


def of_run(store: Store, run: Run) -> History:
    outcomes = {arm: store.outcome(arm) for arm in run.arms}
    counts = {arm: store.frame_count(arm) for arm in run.arms}
    count = min(
        (counts[arm] for arm in run.arms if not outcomes[arm]), default=max(counts.values())
    )
    return History(
        [step / run.profile.steps_per_epoch for step in run.steps[:count]],
        {
            arm.name: [
                store.frame(arm, step).metrics for step in arm.steps[: min(count, counts[arm])]
            ]
            for arm in run.arms
        },
        {arm.name: end["test"] for arm, end in outcomes.items() if end and "test" in end},
        all(outcomes.values()),
    )
