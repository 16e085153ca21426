"""The training behind "Is it luck?": the comparison on screen, at four more seeds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from gdvm.classroom import limits
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError
from gdvm.runs.arm import Arm, Run
from gdvm.runs.status import Status
from gdvm.runs.store import Store
from gdvm.server import launch, services
from gdvm.server.access import Visitor
from gdvm.spec.link import Values
from gdvm.spec.setting import SEEDS
from gdvm.views import luck, points, wire
from gdvm.views.lab_link import LabLink
from gdvm.workers.queue import Priority

_MORE_SEEDS = 4


def repeats(run: Run, data: Dataset | None = None) -> list[list[Arm]]:
    """The run's arms at each further seed. No two arms with different seeds share a repeat."""
    seeds = [arm.recipe.seed for arm in run.arms]
    stride = max(seeds) - min(seeds) + 1

    def reseeded(arm: Arm, times: int) -> Arm:
        seed = (arm.recipe.seed + times * stride) % (SEEDS[1] + 1)
        return Arm.plan(replace(arm.recipe, seed=seed), arm.device, data)

    return [[reseeded(arm, times) for arm in run.arms] for times in range(1, _MORE_SEEDS + 1)]


@lru_cache(128)
def _curve(store: Store, arm: Arm) -> luck.Curve:
    held_out = points.of(arm.recipe)
    return [held_out.metrics(store.frame(arm, step)) for step in arm.steps]


def _trained(arms: Sequence[Arm], statuses: dict[Arm, Status]) -> luck.Seed | None:
    """One seed's curves, or None until each of its arms has finished or diverged."""
    if not all(statuses[arm].is_final for arm in arms):
        return None
    store = services.current().store
    curves = [_curve(store, arm) if statuses[arm].state == "done" else None for arm in arms]
    errors = {k: statuses[arm].message or "" for k, arm in enumerate(arms) if curves[k] is None}
    return luck.Seed(arms[-1].recipe.seed, curves, errors)


def check(
    link: LabLink, values: Values, shown: object, who: Visitor, viewer: str, *, retry: bool = False
) -> wire.Json:
    """Train the seeds for a few seconds more, and report their progress.

    `shown` is the id of the run on screen.
    """
    scheduler, run = services.current().scheduler, launch.plan(link, values)
    if shown != run.id:
        raise InputError("The run on screen has other settings than the controls. Move them back.")
    seeds = [list(run.arms), *repeats(run, link.data(values))]
    arms = [arm for seed in seeds for arm in seed]
    if retry:
        scheduler.retry(arms)
    statuses = {arm: scheduler.status(arm) for arm in arms}
    unfinished = [arm for arm in arms if not statuses[arm].ended]
    if unfinished and not who.is_teacher:
        for arm in unfinished:
            limits.check_run_size(arm.recipe)
        who.check_disk(unfinished, f"{viewer} luck")
        who.spend("luck checks", run.id)
    who.train_in_background(arms, f"{viewer} luck", Priority.BACKGROUND)

    total = len(seeds)
    finished = list(filter(None, (_trained(seed, statuses) for seed in seeds)))
    steps_left = sum(
        arm.steps[-1] - max(statuses[arm].step, arm.steps[max(statuses[arm].frames - 1, 0)])
        for arm in unfinished
    )
    failures = (status.message for status in statuses.values() if status.state == "failed")
    return {
        "seeds": len(finished),
        "total": total,
        "share": 1 - steps_left / sum(arm.steps[-1] for arm in arms),
        "waiting": bool(unfinished) and not any(map(scheduler.has_turn, unfinished)),
        "ended": not unfinished,
        "failure": next(failures, None),
        "bands": luck.bands(finished),
        # An interval that is shown as it forms tempts the reader to stop at one that pleases.
        "words": luck.words(run, finished) if len(finished) == total else None,
    }


def stop(who: Visitor, viewer: str) -> None:
    who.unfollow(f"{viewer} luck")
