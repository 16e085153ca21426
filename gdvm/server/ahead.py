"""Training the β slider's neighbouring stops while the workers have nothing else to do."""

from gdvm.classroom import limits
from gdvm.runs import disk_cap
from gdvm.runs.arm import Arm
from gdvm.server import launch, services
from gdvm.server.access import Visitor
from gdvm.spec.link import Values
from gdvm.spec.recipe import SETTINGS
from gdvm.training.examples import SHOWN
from gdvm.views.lab_link import LabLink
from gdvm.workers.pool import may_work_ahead
from gdvm.workers.queue import Priority

_LARGEST = 3  # In default runs. A guess is not worth a larger arm.
_WEIGHTS = 5 * disk_cap.MB  # Enough for the networks that are that quick.


def neighbours(beta: float) -> list[float]:
    """The slider's next stop above and its next stop below, where it has them."""
    stops = SETTINGS["beta"].stops
    return [*[s for s in stops if s > beta][:1], *[s for s in stops if s < beta][-1:]]


def _bytes(arm: Arm) -> int:
    """About the most that it takes on disk: μ and σ in each frame, and the weights."""
    return len(arm.steps) * SHOWN * arm.recipe.latent_dim * 2 * 4 + _WEIGHTS


def _guesses(link: LabLink, values: Values) -> list[Arm]:
    """Stop by stop, so that one is whole early. A recording's own β is not trained yet either."""
    if values["steer"] or values["recipe"] != "live":
        return []
    betas = [*neighbours(values["beta"]), values["beta"]]
    runs = (launch.plan(link, {**values, "beta": beta}) for beta in betas)
    arms = list({arm.id: arm for run in runs for arm in run.arms}.values())
    return arms if all(limits.run_size(arm.recipe) <= _LARGEST for arm in arms) else []


def train(link: LabLink, values: Values, who: Visitor, viewer: str) -> int:
    """Train ahead of these settings for a few seconds more. Returns how many arms are left.

    In class only the teacher's page does, since thirty students' guesses would never end.
    """
    if not (may_work_ahead() and who.is_teacher):
        return 0
    shared = services.current()
    arms = [arm for arm in _guesses(link, values) if not shared.scheduler.status(arm).ended]
    is_new = not all(map(shared.store.is_training, arms))
    if is_new and not disk_cap.has_room(shared.store, sum(map(_bytes, arms))):
        arms = []
    who.train_unwatched(arms, f"{viewer} ahead", Priority.IDLE)
    return len(arms)
