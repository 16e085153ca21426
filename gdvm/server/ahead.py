"""Training the β slider's neighbouring stops while the workers have nothing else to do."""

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

_LARGEST = 3  # In default runs. A guess is not worth a larger arm.


def neighbours(beta: float, stops: Sequence[float]) -> list[float]:
    """The slider's next stop above and its next stop below, where it has them."""
    return [*[s for s in stops if s > beta][:1], *[s for s in stops if s < beta][-1:]]


def _guesses(link: LabLink, values: Values) -> list[Arm]:
    """Stop by stop, so that one is whole early. A recording's own β is not trained yet either."""
    if values["steer"] or values["recipe"] != "live":
        return []
    betas = [*neighbours(values["beta"], link.beta_stops(values)), values["beta"]]
    runs = (launch.plan(link, {**values, "beta": beta}) for beta in betas)
    arms = list({arm.id: arm for run in runs for arm in run.arms}.values())
    return arms if all(limits.run_size(arm.recipe) <= _LARGEST for arm in arms) else []


def train(link: LabLink, values: Values, who: Visitor, viewer: str) -> bool:
    """Work ahead of these settings for a few seconds more. True while there is work left.

    In class only the teacher's page does, since thirty students' guesses would never end.
    """
    if not (may_work_ahead() and who.is_teacher):
        return False
    shared, viewer, guesses = services.current(), f"{viewer} ahead", _guesses(link, values)
    states = {arm: shared.scheduler.status(arm).state for arm in guesses}
    left = [arm for arm in guesses if states[arm] in ("waiting", "training")]
    is_new = not all(map(shared.store.is_training, left))
    if is_new and not disk_cap.has_room(shared.store, sum(map(disk_cap.expected_bytes, left))):
        left = []
    who.train_in_background(left, viewer, Priority.IDLE)
    # The playhead waits for a t-SNE as it does for training. UMAP is too slow to guess at.
    mapped = [a for a in guesses if values["view"] == "tsne" and (a in left or states[a] == "done")]
    _, complete, failure = shared.projections.follow(viewer, mapped, "tsne", priority=Priority.IDLE)
    return bool(left) or not (complete or failure)
