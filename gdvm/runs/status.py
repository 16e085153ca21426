"""How far an arm has come, and how it ended."""

from typing import Literal, NamedTuple

from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.training.frames import Metrics


class Status(NamedTuple):
    state: Literal["waiting", "training", "done", "diverged", "failed"]
    """A "failed" arm can be retried. A "diverged" one would only end in the same way again.

    That includes an error in a user's method, so pages take their word from `errors.how_it_ended`.
    """
    frames: int
    step: int = 0
    seconds_left: float | None = None
    message: str | None = None
    test: Metrics | None = None
    place: int | None = None
    """For an arm that waits for a worker: its place in the queue, from 1."""

    @property
    def ended(self) -> bool:
        return self.state not in ("waiting", "training")

    @property
    def is_final(self) -> bool:
        """Whether training the arm again would change nothing."""
        return self.state in ("done", "diverged")


def stored_status(store: Store, arm: Arm) -> Status:
    """The status that the arm's files give. An unfinished arm counts as waiting.

    Only `Scheduler.status` knows whether a worker is training it.
    """
    outcome, frames = store.outcome(arm), store.frame_count(arm)
    if outcome and "test" in outcome:
        return Status("done", frames, arm.steps[-1], test=outcome["test"])
    if outcome:
        return Status("diverged", frames, message=outcome["error"])
    if store.is_newer(arm):
        return Status("failed", frames, message=str(store.fault(arm)))
    return Status("waiting", frames)
