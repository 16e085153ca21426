"""Training the β slider's neighbouring stops in advance, while the workers are idle."""

from collections.abc import Sequence

from gdvm.classroom import limits
from gdvm.runs import disk_cap
from gdvm.runs.arm import Arm
from gdvm.server import launch, services
from gdvm.server.access import Visitor
from gdvm.spec.link import Values
from gdvm.views.lab_link import LabLink
from gdvm.workers.pool import may_work_ahead
from gdvm.workers.queue import Priority

_LARGEST = 3  # As a multiple of the default run. A larger arm is not worth a guess.


def neighbours(beta: float, stops: Sequence[float]) -> list[float]:
    """The slider's next stop above and its next stop below, where it has them."""
    above = [stop for stop in stops if stop > beta]
    below = [stop for stop in stops if stop < beta]
    return above[:1] + below[-1:]


def _guesses(link: LabLink, values: Values) -> list[Arm]:
    """The arms to train, stop by stop. The present β is last, for when a recording shows it."""
    if values["steer"] or values["recipe"] != "live":
        return []
    betas = [*neighbours(values["beta"], link.beta_stops(values)), values["beta"]]
    runs = (launch.plan(link, {**values, "beta": beta}) for beta in betas)
    arms = list({arm.id: arm for run in runs for arm in run.arms}.values())
    return arms if all(limits.run_size(arm.recipe) <= _LARGEST for arm in arms) else []


def train(link: LabLink, values: Values, who: Visitor, viewer: str) -> bool:
    """Work ahead of these settings for a few seconds more. Return whether work is left.

    In class only the teacher's page does, since thirty students' guesses would never end.
    """
    if not (may_work_ahead() and who.is_teacher):
        return False
    shared, viewer, guesses = services.current(), f"{viewer} ahead", _guesses(link, values)
    states = {arm: shared.scheduler.status(arm).state for arm in guesses}
    unfinished = [arm for arm in guesses if states[arm] in ("waiting", "training")]
    is_new = not all(map(shared.store.is_training, unfinished))
    if is_new and not disk_cap.has_room(
        shared.store, sum(map(disk_cap.expected_bytes, unfinished))
    ):
        unfinished = []
    who.train_in_background(unfinished, viewer, Priority.IDLE)
    # The playhead waits for a t-SNE as it does for training. UMAP is too slow to guess at.
    to_project = []
    if values["view"] == "tsne":
        to_project = [arm for arm in guesses if arm in unfinished or states[arm] == "done"]
    _, complete, failure = shared.projections.follow(
        viewer, to_project, "tsne", priority=Priority.IDLE
    )
    return bool(unfinished) or not (complete or failure)
